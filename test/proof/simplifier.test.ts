import { expect, test } from "vitest";
import { BUILT, edit, finding, gate, Shop, SOURCE, verifying } from "../support/shop.js";

const TIDY = "exports.total = (net, rate) => net + (net * rate) / 100;\n";
const simplifier = {
  write: { [SOURCE]: TIDY },
  handoff: {
    summary: "Inlined the tax.",
    acceptanceCriteria: [{ id: "AC1", breakage: edit(" + (net * rate) / 100", "") }],
  },
};
const config = { simplifier: {} };
const rejecting = { verifier: verifying({}, { findings: [finding()] }), simplifier };

test("its edits are proven again, with a new breakage only where one has moved, and committed", async () => {
  const shop = await Shop.ran({ config, script: { simplifier } });
  expect(shop.rest).toMatchObject({
    phase: "candidate-ready",
    warnings: [],
    criteria: [{ verdict: "proven" }],
  });
  expect(shop.git("show", "--format=%s", "--name-only", "HEAD~")).toBe(
    `refactor: simplify totals include tax\n\n${SOURCE}`,
  );
  expect(shop.turns("simplifier")[0].brief).toContain(
    "## Your files\n\n- `src/total.js`\n- `test/tax.test.js`",
  );

  const { evidence } = JSON.parse(shop.read(shop.file("handoffs/simplifier/S1.json")));
  expect(evidence.commit).toBe(shop.git("rev-parse", "HEAD~"));
  expect(evidence.proofs.map(({ breakage }) => breakage[0].find)).toEqual([
    " + (net * rate) / 100",
    "/ 100",
    "/ 100",
  ]);
  expect((await shop.cli("prove", "--strict")).code).toBe(0);
});

test("it is also given the owner's uncommitted files, which an undo leaves as they were", async () => {
  const shop = await Shop.drafted({
    config: { ...config, git: { commit: false } },
    script: { simplifier: { write: { "mine.txt": "ruined", "staged.txt": null } } },
  });
  shop.write({ "mine.txt": "untracked\r\n", "staged.txt": "staged" });
  shop.git("add", "staged.txt");
  await shop.maestro("approve");

  expect((await shop.wait()).warnings[0]).toContain("undone");
  expect(shop.turns("simplifier")[0].brief).toMatch(/- `staged.txt`\n- `mine.txt`/);
  expect([
    shop.read("mine.txt"),
    shop.read("staged.txt"),
    shop.git("diff", "--cached", "--name-only"),
  ]).toEqual(["untracked\r\n", "staged", "staged.txt"]);
});

test("it asks for Git only when its turn comes", async () => {
  const shop = await Shop.ran({ git: false, config, script: rejecting });
  shop.git("init", "--quiet");
  shop.commit();
  await shop.maestro("decide", "F1=reject:Fine.");
  await shop.maestro("run");
  expect(await shop.wait()).toMatchObject({ phase: "candidate-ready", warnings: [] });
  expect([shop.read(SOURCE), shop.turns("verifier").length]).toEqual([TIDY, 1]);
  expect(shop.turns("simplifier")[0].brief).toMatch(/do not fix[^]*V1\/F1: Negative rates/);
});

test("a pause undoes its unfinished edits, and `run` starts it anew", async () => {
  const shop = await Shop.approved({
    config,
    script: { simplifier: [{ write: { [SOURCE]: "half" }, run: gate() }, simplifier] },
  });
  await shop.reached();
  expect(await shop.maestro("pause")).toMatchObject({
    phase: "simplifier-running",
    hold: { code: "paused" },
    run: null,
  });
  expect([shop.read(SOURCE), shop.git("status", "--porcelain"), shop.saved().length]).toEqual([
    BUILT,
    "",
    1,
  ]);

  await shop.maestro("run");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.read(SOURCE)).toBe(TIDY);
});

test("a hook's refusal goes back to it", async () => {
  const shop = await Shop.drafted({
    config,
    script: {
      simplifier: [{ ...simplifier, write: { [SOURCE]: `${TIDY}// TODO\n` } }, simplifier],
    },
  });
  shop.write({ ".git/hooks/pre-commit": `#!/bin/sh\n! grep TODO ${SOURCE}` });
  await shop.maestro("approve");
  expect(await shop.wait()).toMatchObject({ phase: "candidate-ready", warnings: [] });
  expect(shop.turns("simplifier")[1].brief).toContain("A Git hook refused the commit:\n// TODO");
});
