import { describe, expect, test } from "vitest";
import {
  building,
  BUILT,
  FILES,
  gate,
  GATED_PROBE,
  Shop,
  SOURCE,
  verifying,
  WORK,
} from "../support/shop.js";

const FINISHED = { phase: "candidate-ready", hold: null };

async function stoppedAtGate(options) {
  const shop = await Shop.approved(options);
  await shop.reached();
  return shop;
}

describe("what the owner does while a probe runs", () => {
  const underBreakage = () =>
    stoppedAtGate({ script: { builder: building({ probe: GATED_PROBE }) } });

  test("an edit is not committed as the builder's", async () => {
    const shop = await underBreakage();
    shop.write({ "README.md": "mine" });
    shop.openGate();
    expect(await shop.wait()).toMatchObject({
      phase: "ready-for-verifier",
      hold: { code: "dirty-tree", message: expect.stringContaining("left: README.md.") },
    });
    expect([shop.git("status", "--porcelain"), shop.read("README.md")]).toEqual([
      " M README.md",
      "mine",
    ]);
  });

  test("a new file is left alone, and the report names it", async () => {
    const shop = await underBreakage();
    shop.write({ "rates.txt": "mine" });
    shop.openGate();
    expect([await shop.wait(), shop.git("status", "--porcelain")]).toMatchObject([
      FINISHED,
      "?? rates.txt",
    ]);
    expect(shop.read(shop.file("report.md"))).toContain("are not part of the change: rates.txt.");
  });

  test("a commit and an edit are reported even if the daemon then dies", async () => {
    const shop = await underBreakage();
    shop.sh(`git commit -qam oops; echo '// mine' >> ${SOURCE}`);
    shop.kill(await shop.daemonPid());
    await expect.poll(() => shop.processes()).toEqual([]);
    expect((await shop.status()).warnings).toEqual([
      expect.stringMatching(/caught in the latest commit.*the changed version is in \S+saved/),
    ]);
  });

  test("a pause does not commit a generated file that holds the breakage", async () => {
    const builder = building(
      { probe: `cp ${SOURCE} bundle.js; ${GATED_PROBE}` },
      { write: { ...WORK, "bundle.js": BUILT } },
    );
    const shop = await stoppedAtGate({ script: { builder } });
    expect((await shop.cli("pause")).stdout).toContain("Do not switch branches yet.");
    expect(shop.git("status", "--porcelain")).toBe("?? bundle.js");
  });
});

describe("what the owner does while the simplifier works", () => {
  const simplifying = () =>
    stoppedAtGate({
      config: { simplifier: {} },
      script: {
        simplifier: [
          { write: { [SOURCE]: "half" }, run: gate(), handoff: { summary: "Tidied." } },
          { handoff: { summary: "Left." } },
        ],
      },
    });

  test("a commit is never undone, and is verified", async () => {
    const shop = await simplifying();
    shop.write({ "README.md": "mine", "test/mine.js": "" });
    shop.sh("git add README.md test; git commit -qm mine");
    shop.openGate();
    expect(await shop.wait()).toMatchObject({
      ...FINISHED,
      warnings: [expect.stringMatching(/were undone, and are kept in \S+patch/)],
    });
    expect([
      shop.read("README.md"),
      shop.exists("test/mine.js"),
      shop.read(SOURCE),
      shop.turns("verifier").length,
    ]).toEqual(["mine", true, BUILT, 2]);
    expect(shop.git("status", "--porcelain")).toBe("");
  });

  test("abandoning leaves every file as it is", async () => {
    const shop = await simplifying();
    shop.write({ "wip.txt": "mine" });
    await shop.maestro("abandon");
    expect(shop.git("status", "--porcelain")).toBe(` M ${SOURCE}\n?? wip.txt`);
  });
});

test("a file that the builder untracks and ignores stays out of the commit", async () => {
  const builder = building(
    {},
    { run: "git rm -q --cached .env; echo .env > .gitignore; echo REAL=secret >> .env" },
  );
  const shop = await Shop.ran({ files: { ...FILES, ".env": "" }, script: { builder } });
  expect([
    shop.rest,
    shop.git("ls-files", ".env"),
    shop.read(".env"),
    shop.git("status", "--porcelain"),
  ]).toMatchObject([FINISHED, "", "REAL=secret\n", ""]);
  expect(shop.git("log", "--patch")).not.toContain("REAL=secret");
});

test("a handoff's own file in the project is not taken for product", async () => {
  const viaFile = (turn) => ({
    write: { ...turn.write, "handoff.json": JSON.stringify(turn.handoff) },
    run: "maestro handoff handoff.json",
  });
  const shop = await Shop.ran({
    script: { builder: viaFile(building()), verifier: viaFile(verifying()) },
  });
  expect([shop.rest, shop.git("status", "--porcelain")]).toMatchObject([
    FINISHED,
    "?? handoff.json",
  ]);
});

test("a pause ends a hook that is running", async () => {
  const shop = await Shop.drafted();
  shop.write({
    ".git/hooks/pre-commit": `#!/bin/sh\nif mkdir "$SANDBOX/first"; then ${gate()}; fi`,
  });
  await shop.maestro("approve");
  await shop.reached();
  expect((await shop.cli("pause")).stdout).toContain("It is safe");
  expect([shop.strays(), shop.git("status", "--porcelain")]).toEqual([[], ""]);
});

describe("during a Git operation", () => {
  const busy = async () => {
    const shop = await stoppedAtGate({ script: { builder: building({}, { run: gate() }) } });
    shop.git("bisect", "start");
    return shop;
  };

  test("an agent's handoff waits for its end", async () => {
    const shop = await busy();
    shop.openGate();
    await expect
      .poll(() =>
        shop
          .strays()
          .map(({ command }) => command)
          .join(),
      )
      .toContain("maestro handoff");
    expect((await shop.wait()).hold.code).toBe("git-busy");
    shop.git("bisect", "reset");
    expect(await shop.wait()).toMatchObject(FINISHED);
  });

  test("pause still stops the agent", async () => {
    const shop = await busy();
    expect([await shop.refusal("pause"), shop.strays()]).toMatchObject([
      { code: "GIT_BUSY", message: expect.stringContaining("The agent is stopped") },
      [],
    ]);
    shop.git("bisect", "reset");
    expect((await shop.wait()).hold.code).toBe("paused");
  });
});

test("a finished spec says when its contract was edited, and a check's formatting is not left behind", async () => {
  const shop = await Shop.ran({ config: { checks: ["sed -i s/ugly/nice/ README.md"] } });
  const approved = shop.read(shop.file("spec.md"));
  shop.write({ [shop.file("spec.md")]: `${approved}More.\n` });
  expect((await shop.status()).warnings).toEqual([
    expect.stringContaining("The contract was edited"),
  ]);

  shop.write({ [shop.file("spec.md")]: approved, "README.md": "ugly\n" });
  shop.commit();
  await shop.maestro("reopen", "--verify");
  expect(await shop.wait()).toMatchObject({
    phase: "ready-for-verifier",
    hold: { code: "dirty-tree" },
  });
});
