import { describe, expect, test } from "vitest";
import {
  building,
  BUILT,
  edit,
  FILES,
  gate,
  GATED_PROBE,
  Shop,
  SOURCE,
  WORK,
} from "../support/shop.js";

const REJECT_ALL = ["F1=reject:No.", "F2=reject:No."];
const FINISHED = { phase: "candidate-ready", hold: null, warnings: [] };
const subjects = (shop) => shop.git("log", "--format=%s").split("\n");

describe("the owner's work", () => {
  test("holds a run up, by name, and is never committed or undone", async () => {
    const shop = await Shop.drafted();
    shop.write({ "staged.txt": "staged", "README.md": "unstaged", "untracked.txt": "untracked" });
    shop.git("add", "staged.txt");
    await shop.maestro("approve");

    expect((await shop.wait()).hold).toEqual({
      code: "dirty-tree",
      message: expect.stringContaining("README.md, staged.txt, untracked.txt"),
    });
    expect(shop.git("status", "--porcelain")).toBe(" M README.md\nA  staged.txt\n?? untracked.txt");
    expect(await shop.refusal("run")).toMatchObject({ code: "DIRTY_TREE" });

    shop.git("stash", "--include-untracked");
    expect((await shop.wait()).hold.code).toBe("dirty-tree");
    await shop.maestro("run");
    expect(await shop.wait()).toMatchObject(FINISHED);
    shop.git("stash", "pop", "--index");
    expect(shop.git("status", "--porcelain")).toBe(" M README.md\nA  staged.txt\n?? untracked.txt");
  });

  test("becomes part of the work with --include", async () => {
    const shop = await Shop.drafted();
    shop.write({ "README.md": "mine" });
    await shop.maestro("approve");
    await shop.maestro("run", "--include");
    expect(await shop.wait()).toMatchObject(FINISHED);
    expect(shop.git("show", "--name-only", "--format=", "HEAD^{/^feat}")).toBe(
      "README.md\nsrc/total.js\ntest/tax.test.js",
    );
  });

  test("in the spec directory and the config stays out of every commit", async () => {
    const shop = await Shop.drafted();
    const first = shop.id;
    shop.write({ [shop.file("scratch.md")]: "mine" });
    await shop.draft(undefined, "Another draft");
    shop.configure({ maxAttempts: 2 });
    shop.git("add", "maestro.config.ts");
    await shop.maestro("trust");
    await shop.maestro("approve", first);
    expect(await shop.wait(first)).toMatchObject(FINISHED);
    expect(shop.git("status", "--porcelain").split("\n").toSorted()).toEqual(
      ["M  maestro.config.ts", `?? .specs/${first}/scratch.md`, `?? ${shop.folder}/`].toSorted(),
    );
  });

  test("a second spec waits until the first is finished", async () => {
    const shop = await Shop.withFindings();
    const first = shop.id;
    await shop.draft(undefined, "Second");
    await shop.maestro("approve", "second");
    expect((await shop.wait()).hold).toMatchObject({
      code: "checkout-busy",
      message: expect.stringContaining(first),
    });
    expect((await shop.refusal("run", "second")).code).toBe("CHECKOUT_BUSY");
    await shop.maestro("abandon", first);
    expect((await shop.wait()).hold.code).toBe("checkout-busy");
    await shop.maestro("run");
    expect(await shop.wait()).toMatchObject(FINISHED);
  });
});

describe("a repository's setting", () => {
  test("an unborn HEAD", async () => {
    const shop = await Shop.ran({ commit: false, files: {} });
    expect([shop.rest, shop.git("status", "--porcelain")]).toMatchObject([
      FINISHED,
      "?? maestro.config.ts",
    ]);
  });

  test("a detached HEAD", async () => {
    const shop = await Shop.drafted();
    shop.git("checkout", "--quiet", "--detach");
    await shop.maestro("approve");
    expect(await shop.wait()).toMatchObject(FINISHED);
    expect([
      shop.git("log", "--format=%s", "main"),
      shop.git("branch", "--show-current"),
      shop.git("status", "--porcelain"),
    ]).toEqual(["start", "", ""]);
  });

  test("core.autocrlf, also in a clone", async () => {
    const shop = await Shop.drafted();
    shop.git("config", "--global", "core.autocrlf", "true");
    await shop.maestro("approve");
    await shop.wait();
    shop.git("clone", "--quiet", ".", "../clone");
    const clone = shop.at("../clone");
    await clone.maestro("trust");
    await clone.maestro("daemon", "start");
    expect(clone.read(shop.file("spec.md"))).toContain("\r\n");
    expect([await clone.status(), clone.git("status", "--porcelain")]).toMatchObject([
      FINISHED,
      "",
    ]);
    await clone.maestro("reopen", "--verify");
    expect(await clone.wait()).toMatchObject(FINISHED);
  });

  test("an ignored spec directory", async () => {
    const shop = await Shop.drafted({ files: { ...FILES, ".gitignore": ".specs\n" } });
    shop.tick("A1");
    expect(await shop.wait()).toMatchObject(FINISHED);
    expect(subjects(shop)).toEqual(["feat: totals include tax", "start"]);
  });
});

describe("a commit that cannot be made", () => {
  test("for a held index.lock is made when the lock goes", async () => {
    const shop = await Shop.drafted();
    shop.write({ ".git/index.lock": "" });
    shop.tick("A1");
    expect(await shop.wait()).toMatchObject({
      phase: "candidate-ready",
      warnings: [expect.stringContaining("index.lock")],
    });
    expect([subjects(shop), shop.exists(".git/index.lock")]).toEqual([["start"], true]);

    shop.write({ ".git/index.lock": null, "README.md": "mine, later" });
    await expect
      .poll(() => subjects(shop))
      .toEqual([
        expect.stringContaining("simplification completed"),
        "feat: totals include tax",
        "start",
      ]);
    expect([await shop.wait(), shop.git("status", "--porcelain")]).toMatchObject([
      FINISHED,
      " M README.md",
    ]);
  });

  test.each([
    [
      "no identity",
      "git config --global --remove-section user; git config user.useConfigOnly true",
      "git config user.name O; git config user.email o@example.com",
      /identity/,
    ],
    [
      "failing signing",
      "git config commit.gpgSign true; git config gpg.program sign",
      "git config commit.gpgSign false",
      /gpg failed/,
    ],
  ])(
    "for %s is shown, not tried in a loop, and made by `maestro commit`",
    async (_, spoil, mend, cause) => {
      const shop = await Shop.drafted();
      shop.write({
        "../bin/sign": '#!/bin/sh\nprintf x >> "$SANDBOX/signings"; exit 1',
        "../signings": "",
      });
      shop.sh(spoil);
      await shop.maestro("approve");
      expect(await shop.wait()).toMatchObject({
        phase: "candidate-ready",
        warnings: [expect.stringMatching(cause)],
      });
      const signings = shop.read("../signings");
      await shop.client.call("refresh", {});
      expect([shop.read("../signings"), shop.git("diff", "--cached", "--name-only")]).toEqual([
        signings,
        "",
      ]);
      expect((await shop.refusal("commit")).code).toBe("COMMIT_FAILED");

      shop.sh(mend);
      expect(await shop.maestro("commit")).toEqual({ committed: [shop.id] });
      expect([
        await shop.status(),
        shop.git("status", "--porcelain"),
        subjects(shop)[1],
      ]).toMatchObject([FINISHED, "", "feat: totals include tax"]);
    },
  );
});

describe("the owner's hooks", () => {
  test("run for product commits only, and a failure goes back to the builder", async () => {
    const sloppy = building({}, { write: { ...WORK, [SOURCE]: `${BUILT}// TODO\n` } });
    const shop = await Shop.drafted({ script: { builder: [sloppy, building()] } });
    shop.write({
      ".git/hooks/pre-commit": `#!/bin/sh\n! grep TODO ${SOURCE}`,
      ".git/hooks/post-commit": '#!/bin/sh\ngit log -1 --format=%s >> "$SANDBOX/hooked"',
    });
    await shop.maestro("approve");
    expect(await shop.wait()).toMatchObject(FINISHED);
    expect(shop.turns("builder")[1].brief).toContain("A Git hook refused the commit:\n// TODO");
    expect(shop.read("../hooked")).toBe("feat: totals include tax\n");
  });

  test.each([
    ["and stage them", `git add ${SOURCE}`],
    ["and leave them unstaged", "true"],
    ["and fail", "exit 1"],
  ])("that rewrite files %s mean proving again, at no attempt's cost", async (_, ending) => {
    const shop = await Shop.drafted({ config: { maxAttempts: 1 } });
    shop.write({
      ".git/hooks/pre-commit": `#!/bin/sh\ngrep -q formatted ${SOURCE} && exit 0\necho '// formatted' >> ${SOURCE}\n${ending}`,
    });
    await shop.maestro("approve");
    expect(await shop.wait()).toMatchObject(FINISHED);
    expect([
      shop.git("show", `HEAD:${SOURCE}`),
      shop.git("status", "--porcelain"),
      shop.turns("builder").length,
    ]).toEqual([`${BUILT}// formatted`, "", 1]);
    expect(shop.eventTypes()).not.toContain("product-rechecked");
  });

  test("that rewrite a breakage's text give the builder a free turn", async () => {
    const shop = await Shop.drafted({
      config: { maxAttempts: 1 },
      script: {
        builder: [building(), building({ breakage: edit("net+tax", "net") }, { write: {} })],
      },
    });
    shop.write({
      ".git/hooks/pre-commit": `#!/bin/sh\nsed -i 's/net + tax/net+tax/' ${SOURCE}; git add ${SOURCE}`,
    });
    await shop.maestro("approve");
    expect(await shop.wait()).toMatchObject(FINISHED);
    expect(shop.turns("builder").map(({ env }) => env.MAESTRO_ATTEMPT)).toEqual(["1", "1"]);
  });
});

test.each([
  ["a commit", "git commit -qam oops", /caught in the latest commit \(\w+\)/],
  [
    "a commit with an edit on top",
    `echo >> ${SOURCE}; git commit -qam oops`,
    /caught in the latest commit/,
  ],
  ["git add", `git add ${SOURCE}`, /caught in the index/],
  ["a stash", "git stash", /caught in the latest stash \(\w+\)/],
])(
  "%s under a breakage voids the proof, and the owner is told where it went",
  async (_, command, where) => {
    const shop = await Shop.approved({ script: { builder: building({ probe: GATED_PROBE }) } });
    await shop.reached();
    shop.sh(command);
    shop.openGate();
    expect(await shop.wait()).toMatchObject({
      phase: "ready-for-builder",
      hold: { code: "run-failed", message: expect.stringMatching(where) },
      criteria: [{ verdict: "unproven" }],
    });
    expect(shop.read(SOURCE)).toBe(BUILT);
  },
);

describe("while Git is busy the daemon writes nothing", () => {
  const conflict =
    "git checkout -qb other; echo a > README.md; git commit -qam a; git checkout -q main; echo b > README.md; git commit -qam b";

  test.each([
    ["merge", "git merge other", "git merge --abort"],
    ["rebase", "git rebase other", "git rebase --abort"],
    ["cherry-pick", "git cherry-pick other", "git cherry-pick --abort"],
    ["revert", "git revert --no-commit HEAD", "git revert --abort"],
    ["bisect", "git bisect start", "git bisect reset"],
  ])("%s", async (name, begin, end) => {
    const shop = await Shop.drafted();
    shop.sh(`${conflict}; ${begin} || true`);
    const head = shop.git("rev-parse", "HEAD");
    shop.tick("A1");
    expect(await shop.wait()).toMatchObject({
      phase: "drafting-spec",
      hold: { code: "git-busy", message: expect.stringContaining(name) },
    });
    expect([
      (await shop.refusal("approve")).code,
      shop.git("rev-parse", "HEAD"),
      shop.eventTypes(),
    ]).toEqual(["GIT_BUSY", head, ["spec-created"]]);

    shop.sh(end);
    await expect.poll(() => shop.eventTypes()).toContain("spec-approved");
    expect(await shop.wait()).toMatchObject(FINISHED);
  });

  test("and a run waits for its end", async () => {
    const shop = await Shop.approved({ script: { builder: building({}, { afterwards: gate() }) } });
    await shop.reached();
    await shop.status();
    shop.git("bisect", "start");
    shop.openGate();
    expect(await shop.wait()).toMatchObject({
      phase: "builder-running",
      hold: { code: "git-busy" },
    });
    shop.git("bisect", "reset");
    expect(await shop.wait()).toMatchObject(FINISHED);
  });
});

describe("the log on disk wins between runs", () => {
  test("after reset --hard, and nothing starts by itself", async () => {
    const shop = await Shop.ran();
    shop.git("reset", "--hard", "HEAD^{/build completed}");
    expect(await shop.wait()).toMatchObject({
      phase: "ready-for-verifier",
      hold: { code: "paused" },
    });
    expect(shop.git("status", "--porcelain")).toBe("");
    await shop.maestro("run");
    expect(await shop.wait()).toMatchObject(FINISHED);
  });

  test("after a reset into the middle of a run", async () => {
    const shop = await Shop.ran();
    shop.git("reset", "--hard", "HEAD^{/b1 handoff submitted}");
    expect(await shop.wait()).toMatchObject({ phase: "builder-running", hold: { code: "paused" } });
    await shop.maestro("run");
    expect(await shop.wait()).toMatchObject(FINISHED);
  });

  test("after a stash takes a draft away, and brings it back", async () => {
    const shop = await Shop.drafted();
    shop.git("stash", "--include-untracked");
    await shop.client.call("refresh", {});
    expect([(await shop.maestro("status")).specs, shop.git("status", "--porcelain")]).toEqual([
      [],
      "",
    ]);
    shop.git("stash", "pop");
    shop.tick("A1");
    await expect.poll(() => shop.eventTypes()).toContain("simplification-completed");
  });

  test("after a rebase of the whole branch", async () => {
    const shop = await Shop.withFindings();
    shop.sh(
      "git checkout -qb base HEAD^{/^start}; git commit -q --allow-empty -m upstream; git checkout -q main; git rebase -q base",
    );
    await shop.maestro("decide", ...REJECT_ALL);
    expect([await shop.wait(), shop.git("status", "--porcelain")]).toMatchObject([FINISHED, ""]);
  });
});

describe("a branch switch", () => {
  test("at rest hides the spec, and on another branch it waits for `run`", async () => {
    const shop = await Shop.withFindings();
    shop.git("checkout", "--quiet", "-b", "empty", "HEAD^{/^start}");
    expect((await shop.maestro("status")).specs).toEqual([]);
    shop.git("checkout", "--quiet", "-b", "copy", "main");
    await shop.maestro("decide", "F1=fix-code", "F2=fix-code");
    expect(await shop.wait()).toMatchObject({
      phase: "ready-for-builder",
      hold: { code: "paused", message: expect.stringContaining("branch") },
    });

    shop.git("checkout", "--quiet", "main");
    await shop.maestro("decide", ...REJECT_ALL);
    expect(await shop.wait()).toMatchObject(FINISHED);
  });

  test.each([
    ["while the agent works", building({}, { run: gate() })],
    ["under a breakage", building({ probe: GATED_PROBE })],
  ])("%s ends the run, and writes nothing to the other branch", async (_, builder) => {
    const shop = await Shop.approved({ script: { builder } });
    await shop.reached();
    shop.git("checkout", "--quiet", "-b", "other", "HEAD^{/^start}");
    await expect.poll(async () => (await shop.maestro("daemon", "status")).busy).toBe(false);
    expect([
      subjects(shop),
      shop.sh("find .specs -type f"),
      shop.read(SOURCE),
      shop.strays(),
    ]).toEqual([["start"], "", BUILT, []]);

    shop.git("checkout", "--quiet", "main");
    expect((await shop.wait()).hold.code).toBe("paused");
    shop.openGate();
    await shop.maestro("run");
    expect([await shop.wait(), shop.git("status", "--porcelain")]).toMatchObject([FINISHED, ""]);
  });

  test.each([
    ["while the agent works", building({}, { run: gate() })],
    ["under a breakage", building({ probe: GATED_PROBE })],
  ])("after a pause %s is safe, and the work goes on afterwards", async (_, builder) => {
    const shop = await Shop.approved({
      script: { builder: [builder, building({}, { write: {} })] },
    });
    await shop.reached();
    expect((await shop.cli("pause")).stdout).toContain("It is safe to switch branches.");
    expect([
      shop.git("status", "--porcelain"),
      shop.git("show", `HEAD:${SOURCE}`),
      shop.strays(),
    ]).toEqual(["", BUILT.trimEnd(), []]);

    shop.sh("git checkout -qb other HEAD^{/^start}; git checkout -q main");
    expect(await shop.wait()).toMatchObject({
      phase: "ready-for-builder",
      hold: { code: "paused" },
    });
    await shop.maestro("run");
    expect(await shop.wait()).toMatchObject(FINISHED);
    expect(shop.read(shop.file("report.md"))).toContain("`test/tax.test.js` (new)");
  });

  test("300 times over leaves the watcher hearing, and the checkout clean", async () => {
    const shop = await Shop.withFindings();
    shop.git("branch", "empty", "HEAD^{/^start}");
    const { code, stderr } = await shop.exec([
      "sh",
      "-ec",
      "for i in $(seq 150); do git checkout -q empty; git checkout -q main; done",
    ]);
    expect([code, stderr, shop.git("status", "--porcelain")]).toEqual([0, "", ""]);
    shop.tick("V1", { F1: "reject: No.", F2: "reject: No." });
    await expect.poll(() => shop.eventTypes(), { timeout: 10_000 }).toContain("findings-decided");
  });
});

test("a conflicted log holds that one spec, and repair keeps the side that the owner names", async () => {
  const shop = await Shop.withFindings();
  const first = shop.id;
  shop.git("checkout", "--quiet", "-b", "other");
  await shop.maestro("abandon");
  shop.git("checkout", "--quiet", "main");
  await shop.maestro("decide", ...REJECT_ALL);
  await shop.wait();
  shop.sh("git merge other || true");

  expect((await shop.status()).hold).toEqual({
    code: "damaged-log",
    message: `${shop.file("events.jsonl")}:9: it holds conflict markers.`,
  });
  expect(await shop.refusal("repair")).toMatchObject({
    code: "DAMAGED_LOG",
    hint: expect.stringContaining("--side"),
  });
  expect(await shop.maestro("repair", "--side", "ours")).toMatchObject({ id: first, ...FINISHED });
  expect(shop.saved()).toMatchObject([{ text: expect.stringContaining("spec-abandoned") }]);
  shop.commit("merged");
  expect(shop.git("diff", "HEAD~")).toBe("");
});

test("an edited log holds that one spec with the line, until it is mended or repaired", async () => {
  const shop = await Shop.withFindings();
  const [first, log] = [shop.id, shop.file("events.jsonl")];
  const spoil = () =>
    shop.edit(log, (text) => text.replace('"Checked the tax."', '"All is well."'));
  spoil();
  await shop.draft(undefined, "Other");
  expect((await shop.maestro("status")).specs.map(({ hold }) => hold?.message).toSorted()).toEqual([
    `${log}:7: the line was edited.`,
    undefined,
  ]);
  expect((await shop.refusal("abandon", first)).code).toBe("DAMAGED_LOG");

  shop.git("checkout", "--", log);
  expect(await shop.status(first)).toMatchObject({ phase: "findings-decision", hold: null });
  spoil();
  expect(await shop.maestro("repair")).toMatchObject({
    phase: "verifier-running",
    hold: { code: "paused" },
  });
  await shop.maestro("run", first);
  expect(await shop.wait(first)).toMatchObject(FINISHED);
  expect(shop.git("status", "--porcelain")).toBe(`?? ${shop.folder}/`);

  shop.edit(log, (text) => text.replace(/\{"v":1(.*\n)$/, '{"v":2$1'));
  expect(await shop.refusal("repair", first)).toMatchObject({
    code: "NEWER_LOG",
    hint: expect.stringContaining("Upgrade"),
  });
});
