import {
  closeSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { describe, expect, test } from "vitest";
import { building, finding, gate, Shop, specWith, ticked, verifying } from "../support/shop.js";

const ANSWERS = { F1: "reject: Not now.", F2: "reject: Not ever." };

/** Each is given the file's path, its new text, and a way to make the daemon look at once. */
const ways = {
  "in place": (path, text) => writeFileSync(path, text),
  "by rename"(path, text) {
    writeFileSync(`${path}.new`, text);
    renameSync(`${path}.new`, path);
  },
  async "in Vim's way"(path, text, look) {
    renameSync(path, `${path}~`);
    await look();
    writeFileSync(path, text);
    rmSync(`${path}~`);
  },
  async "by slow truncate-then-write"(path, text, look) {
    const fd = openSync(path, "w");
    for (const piece of text.match(/[^]{1,200}/g)) {
      await look();
      writeSync(fd, piece);
    }
    closeSync(fd);
  },
  "twice within 10 ms"(path, text) {
    writeFileSync(path, text.replace("[x] Submit", "[ ] Submit"));
    writeFileSync(path, text);
    writeFileSync(path, text);
  },
};

test.each(Object.entries(ways))("a save %s is taken exactly once", async (_, save) => {
  const shop = await Shop.withFindings();
  const file = shop.file("decisions/V1.md");
  const text = ticked(shop.read(file), ANSWERS);
  await save(shop.path(file), text, () => shop.client.call("refresh", {}));

  // No command is run here, so it is the watcher that hears it, well before the slow sweep.
  await expect.poll(() => shop.eventTypes(), { timeout: 10_000 }).toContain("findings-decided");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.events().filter(({ answers }) => answers)).toMatchObject([
    { answers: [{ reason: "Not now." }, { reason: "Not ever." }] },
  ]);
  expect([shop.read(file), shop.git("status", "--porcelain")]).toEqual([text, ""]);
});

test("a save while the daemon is stopped counts at the next start, once", async () => {
  const shop = await Shop.withFindings();
  await shop.maestro("daemon", "stop");
  shop.edit(
    shop.file("decisions/V1.md"),
    (text) => `\ufeff${ticked(text, ANSWERS).replaceAll("\n", "\r\n")}`,
  );
  for (const action of ["start", "stop", "start"]) await shop.maestro("daemon", action);
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.eventTypes().filter((type) => type === "findings-decided")).toHaveLength(1);
});

test("an approval does not cover text that was saved after it", async () => {
  const shop = await Shop.drafted();
  await shop.maestro("daemon", "stop");
  shop.tick("A1");
  await shop.maestro("status");
  shop.edit(shop.file("spec.md"), (text) => `${text}\nAlso delete the database.\n`);
  await shop.maestro("daemon", "start");
  expect(await shop.wait()).toMatchObject({
    phase: "drafting-spec",
    problems: [expect.stringContaining("spec.md was saved after this box was ticked")],
  });
});

test("a file from an earlier round gets a message with the line", async () => {
  const shop = await Shop.withFindings({
    script: { verifier: verifying({}, { findings: [finding()] }) },
  });
  shop.tick("V1", { F1: "fix-code" });
  await shop.wait();
  const earlier = shop.read(shop.file("decisions/V1.md"));
  shop.write({
    [shop.file("decisions/V2.md")]: earlier,
    [shop.file("decisions/V1.md")]: ticked(earlier.replace("[x] fix-code", "[ ] fix-code"), {
      F1: "reject: On second thoughts.",
    }),
  });
  expect(await shop.wait()).toMatchObject({
    phase: "findings-decision",
    problems: [
      expect.stringMatching(/V1\.md:\d+: V1 is an earlier round/),
      expect.stringContaining("V2.md:1: This is the text of V1"),
    ],
  });

  shop.write({ [shop.file("decisions/V2.md")]: null });
  await expect.poll(() => shop.exists(shop.file("decisions/V2.md"))).toBe(true);
  expect(shop.read(shop.file("decisions/V2.md"))).toMatch(/^# V2[^]*\[ \] Submit/);
});

test("a spec folder made by hand is a draft like any other", async () => {
  const shop = await Shop.open();
  await shop.maestro("daemon", "start");
  Object.assign(shop, { id: "by-hand", folder: ".specs/by-hand" });
  shop.write({ [shop.file("spec.md")]: specWith() });
  await expect
    .poll(() => shop.exists(shop.file("decisions/A1.md")), { timeout: 10_000 })
    .toBe(true);
  shop.tick("A1");
  expect([await shop.wait(), shop.git("status", "--porcelain")]).toMatchObject([
    { title: "Totals include tax", phase: "candidate-ready" },
    "",
  ]);
});

describe("an edit to the contract", () => {
  test("holds the spec and opens an approval file, until the text is restored", async () => {
    const shop = await Shop.withFindings();
    shop.write({
      [shop.file("spec.md")]: `\ufeff${specWith().replaceAll("\n", "\r\n")}`,
      [shop.file("prototypes/.DS_Store")]: "",
      [shop.file("prototypes/a.html~")]: "",
    });
    expect((await shop.status()).hold).toBeNull();

    shop.write({ [shop.file("prototypes/page.html")]: "<p>" });
    await expect
      .poll(() => shop.exists(shop.file("decisions/A2.md")), { timeout: 10_000 })
      .toBe(true);
    expect(await shop.status()).toMatchObject({
      hold: {
        code: "contract-changed",
        message: "prototypes/page.html changed after approval A1.",
      },
      decisionFile: shop.path(shop.file("decisions/A2.md")),
    });
    expect((await shop.refusal("run")).code).toBe("CONTRACT_CHANGED");

    shop.write({ [shop.file("prototypes/page.html")]: null });
    expect([(await shop.wait()).hold, shop.exists(shop.file("decisions/A2.md"))]).toEqual([
      null,
      false,
    ]);
  });

  test("once approved goes to the builder, and the open findings become history", async () => {
    const shop = await Shop.withFindings();
    mkdirSync(shop.path(shop.file("prototypes")), { recursive: true });
    shop.write({ [shop.file("design.md")]: "Use a table of rates." });
    await shop.status();
    shop.tick("A2");
    expect((await shop.wait()).phase).toBe("candidate-ready");
    expect(shop.turns("builder")[1].brief).toContain("Use a table of rates.");
    expect(shop.turns("builder")[1].brief).not.toContain("Negative rates");
    expect(shop.git("status", "--porcelain")).toBe("");
  });

  test("keeps the phase with --keep, if the criteria are unchanged", async () => {
    const shop = await Shop.withFindings();
    shop.write({ [shop.file("spec.md")]: specWith("another way") });
    expect((await shop.refusal("approve", "--keep")).code).toBe("CRITERIA_MISMATCH");
    shop.write({
      [shop.file("spec.md")]: specWith().replace("\n\n", "\n\nA word of context.\n\n"),
    });
    expect(await shop.maestro("approve", "--keep")).toMatchObject({
      phase: "findings-decision",
      hold: null,
      criteria: [{ verdict: "proven" }],
    });
  });

  test("during a run changes nothing for it, and is neither reverted nor committed", async () => {
    const shop = await Shop.approved({ script: { builder: building({}, { run: gate() }) } });
    await shop.reached();
    const edited = `${specWith()}\n### AC2: More\n\nText.\n`;
    shop.write({ [shop.file("spec.md")]: edited });
    expect((await shop.refusal("approve")).code).toBe("WRONG_PHASE");
    shop.openGate();
    expect(await shop.wait()).toMatchObject({
      phase: "ready-for-verifier",
      hold: { code: "contract-changed" },
      criteria: [{ id: "AC1", verdict: "proven" }],
    });
    expect([
      shop.read(shop.file("spec.md")),
      shop.git("show", `HEAD:${shop.file("spec.md")}`),
    ]).toEqual([edited, specWith().trimEnd()]);
  });
});

test("a spec that was dormant is watched again once it is reopened", async () => {
  const shop = await Shop.ran({
    script: { verifier: [verifying(), verifying({}, { findings: [finding()] })] },
  });
  for (let later = 0; later < 10; later++) {
    const { id } = await shop.client.call("create", { title: `Up ${later}` });
    await shop.client.call("abandon", { id });
  }
  await shop.maestro("daemon", "stop");
  await shop.maestro("reopen", shop.id, "--verify");
  await shop.wait();
  shop.tick("V2", { F1: "reject: No." });
  await expect.poll(() => shop.eventTypes()).toContain("findings-decided");
});
