import { readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import {
  building,
  BUILT,
  escalating,
  finding,
  Shop,
  SOURCE,
  specWith,
  testOf,
  verifying,
  WORK,
} from "../support/shop.js";

const hollow = building({}, { write: { ...WORK, "test/tax.test.js": testOf("") } });

test("new writes a spec, a prototypes folder and an approval file, and commits nothing", async () => {
  const shop = await Shop.open();
  const made = await Promise.all([1, 2, 3].map(() => shop.maestro("new", "Größe: one title")));
  const [{ id, path }] = made;

  expect(new Set(made.map((each) => each.id)).size).toBe(3);
  expect(id).toMatch(/^\d{8}-\d{6}-grosse-one-title(-\d)?$/);
  expect(path).toBe(shop.path(`.specs/${id}/spec.md`));
  expect(readdirSync(shop.path(`.specs/${id}`), { recursive: true }).toSorted()).toEqual([
    "decisions",
    "decisions/A1.md",
    "events.jsonl",
    "prototypes",
    "spec.md",
    "workflow.json",
  ]);
  expect(shop.git("log", "--format=%s")).toBe("start");
});

test("every transition is committed with workflow.json, after the product's own commit", async () => {
  const shop = await Shop.ran();
  expect(shop.rest).toMatchObject({
    phase: "candidate-ready",
    hold: null,
    decisionFile: null,
    criteria: [{ id: "AC1", title: "The total includes tax", verdict: "proven" }],
  });
  expect(shop.git("status", "--porcelain")).toBe("");
  expect(shop.git("log", "--reverse", "--format=%s").split("\n")).toMatchInlineSnapshot(`
    [
      "start",
      "chore(maestro): spec approved: totals include tax",
      "chore(maestro): b1 run started: totals include tax",
      "chore(maestro): b1 handoff submitted: totals include tax",
      "feat: totals include tax",
      "chore(maestro): b1 build completed: totals include tax",
      "chore(maestro): v1 run started: totals include tax",
      "chore(maestro): v1 handoff submitted: totals include tax",
      "chore(maestro): v1 verification completed: totals include tax",
      "chore(maestro): s1 simplification completed: totals include tax",
    ]
  `);

  const commits = shop.git("rev-list", "HEAD", "^HEAD~9").split("\n");
  for (const commit of commits) {
    expect(shop.git("log", "-1", "--format=%(trailers:only)", commit)).toBe(
      `Maestro-Spec: ${shop.id}`,
    );
    const lines = shop.git("show", `${commit}:${shop.file("events.jsonl")}`).split("\n");
    expect(JSON.parse(shop.git("show", `${commit}:${shop.file("workflow.json")}`))).toMatchObject({
      version: 1,
      specId: shop.id,
      revision: lines.length,
    });
  }
  const product = shop.git("log", "--format=%H", "--grep=^feat");
  expect(shop.git("show", "--name-only", "--format=", product)).toBe(
    "src/total.js\ntest/tax.test.js",
  );
  expect((await shop.cli("report")).stdout).toBe(shop.read(shop.file("report.md")));
  expect(shop.read(shop.file("report.md"))).toContain(
    `- Branch: \`main\`\n- Commit: \`${product}\``,
  );
});

test("a builder gets the evidence against its claim, and the daemon escalates after the last attempt", async () => {
  const shop = await Shop.ran({
    config: { maxAttempts: 2 },
    script: { builder: [hollow, hollow, building()] },
  });
  expect(shop.rest).toMatchObject({
    phase: "escalation-decision",
    criteria: [{ verdict: "survived" }],
  });
  expect(
    shop.turns().map(({ env }) => [env.MAESTRO_ROLE, env.MAESTRO_SPEC, env.MAESTRO_ATTEMPT]),
  ).toEqual([
    ["builder", shop.id, "1"],
    ["builder", shop.id, "2"],
  ]);
  expect(shop.turns()[1].brief).toContain(
    "AC1: survived. The probe still passes under the breakage",
  );
  expect(shop.read(shop.file("decisions/B1.md"))).toMatch(
    /still unproven after 2 attempts[^]*AC1: survived[^]*- \[ \] retry/,
  );

  await shop.maestro("decide", "E1=retry:Assert the total.");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.turns("builder")[2].brief).toMatch(/Assert the total\.[^]*AC1: survived/);
  expect(shop.read(shop.file("decisions/B1.md"))).toMatch(
    /- \[x\] retry[^]*Reason: Assert the total\.[^]*- \[x\] Submit/,
  );
});

test("revise-spec goes back to drafting, and the next approval builds under the same id", async () => {
  const shop = await Shop.ran({ script: { builder: [escalating(), building()] } });
  shop.tick("B1", { E1: "revise-spec: Say how to round." });
  expect(await shop.wait()).toMatchObject({
    phase: "drafting-spec",
    decisionFile: shop.path(shop.file("decisions/A2.md")),
  });

  shop.write({ [shop.file("spec.md")]: `${specWith()}\nDo not round.\n` });
  shop.tick("A2");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.turns("builder")[1].brief).toContain("Do not round.");
  expect(shop.git("status", "--porcelain")).toBe("");
});

test("findings to fix and rejected ones reach the next briefs and the handoff file", async () => {
  const shop = await Shop.withFindings();
  await shop.maestro(
    "decide",
    shop.id.slice(-6),
    "F1=fix-code",
    "F2=reject:Rates come from a table: all sane",
  );
  expect((await shop.wait()).phase).toBe("candidate-ready");

  expect(shop.turns("builder")[1].brief).toMatch(
    /Findings to fix\n\n### V1\/F1: Negative rates[^]*gave 95[^]*### V1\/F2[^]*all sane/,
  );
  expect(shop.turns("verifier")[1].brief).toContain("Rates come from a table: all sane");
  expect(JSON.parse(shop.read(shop.file("handoffs/verifier/V1.json")))).toMatchObject({
    verdicts: [{ id: "AC1", verdict: "proven" }],
    answers: [
      { id: "F1", choice: "fix-code" },
      { id: "F2", choice: "reject", reason: "Rates come from a table: all sane" },
    ],
  });
});

test("decide without answers submits the file", async () => {
  const shop = await Shop.withFindings();
  expect(await shop.refusal("decide")).toMatchObject({
    code: "INVALID_DECISION",
    message: expect.stringMatching(/V1\.md:\d+: F1 has no box ticked/),
  });
  shop.edit(shop.file("decisions/V1.md"), (text) =>
    text.replaceAll("[ ] reject", "[x] reject").replaceAll("Reason:", "Reason: Fine."),
  );
  await shop.maestro("decide");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.git("show", `HEAD:${shop.file("decisions/V1.md")}`)).toContain("- [x] Submit");
});

test("deleting every projection and restarting gives the same files, from the log alone", async () => {
  const shop = await Shop.ran({
    config: { simplifier: {} },
    script: {
      builder: [escalating(), building()],
      verifier: verifying({}, { findings: [finding()] }),
    },
  });
  await shop.maestro("decide", "E1=a");
  await shop.wait();
  await shop.maestro("decide", "F1=reject:Fine.");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  await shop.maestro("daemon", "stop");

  for (const name of ["workflow.json", "handoffs", "report.md", "decisions"])
    rmSync(shop.path(shop.file(name)), { recursive: true });
  rmSync(shop.env.MAESTRO_STATE_DIR, { recursive: true });
  expect(shop.git("status", "--porcelain").split("\n")).toHaveLength(9);
  await shop.maestro("trust");
  await shop.maestro("daemon", "start");
  expect(shop.git("status", "--porcelain")).toBe("");

  shop.edit(shop.file("workflow.json"), (text) => text.replace("candidate-ready", "abandoned"));
  await expect.poll(() => shop.git("status", "--porcelain")).toBe("");
});

test("it works without Git, and says that the simplifier is skipped", async () => {
  const shop = await Shop.ran({
    git: false,
    config: { simplifier: {} },
    script: { builder: [hollow, building()] },
  });
  expect(shop.rest).toMatchObject({
    phase: "candidate-ready",
    criteria: [{ verdict: "proven" }],
    warnings: [expect.stringContaining("skipped. It needs Git")],
  });
  expect([shop.read(SOURCE), shop.exists(".git"), shop.turns("simplifier")]).toEqual([
    BUILT,
    false,
    [],
  ]);
  expect(shop.read(shop.file("report.md"))).toContain(
    "- `src/total.js`\n- `test/tax.test.js` (new)",
  );
});

test("with git.commit off nothing is committed, and uncommitted files hold nothing up", async () => {
  const shop = await Shop.drafted({ config: { git: { commit: false } } });
  shop.write({ "notes.txt": "mine" });
  await shop.maestro("approve");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.git("log", "--format=%s")).toBe("start");
});

test("with autoRun off each run waits for the owner", async () => {
  const shop = await Shop.ran({ config: { autoRun: false } });
  expect(shop.rest).toMatchObject({ phase: "ready-for-builder", hold: { code: "paused" } });
  await shop.maestro("run");
  expect(await shop.wait()).toMatchObject({
    phase: "ready-for-verifier",
    hold: { code: "paused" },
  });
  await shop.maestro("run");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(await shop.refusal("run")).toMatchObject({ code: "WRONG_PHASE", exit: 1 });
});

test("a command that ends with no handoff is a hold that quotes it", async () => {
  const shop = await Shop.ran({
    config: { builder: { command: ["sh", "-c", "echo out of credit >&2; exit 7"] } },
  });
  expect(shop.rest.hold).toEqual({
    code: "run-failed",
    message: "The builder's command exited 7 with no handoff. It said: out of credit",
  });
});

test("external agents use brief and handoff, also across a stop of the daemon", async () => {
  const shop = await Shop.ran({
    config: { builder: { agent: "external" }, verifier: { agent: "external" } },
  });
  const handOff = (turn) => shop.maestro("handoff", "-", { input: JSON.stringify(turn.handoff) });
  expect(shop.rest).toMatchObject({ phase: "builder-running", hold: null, working: false });

  shop.write(hollow.write);
  await handOff(building());
  expect((await shop.wait()).run.attempt).toBe(2);
  await shop.maestro("daemon", "stop");
  expect((await shop.cli("brief")).stdout).toMatch(
    /You are the builder[^]*AC1: survived[^]*maestro handoff -/,
  );

  shop.write(WORK);
  await handOff(building());
  expect((await shop.wait()).phase).toBe("verifier-running");
  await handOff(verifying());
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.git("status", "--porcelain")).toBe("");
});

test("agents and probes get the environment of the owner's latest call, which is written nowhere", async () => {
  const shop = await Shop.drafted({
    script: { builder: building({ probe: 'test -n "$FLAVOUR" && node test/tax.test.js' }) },
  });
  await shop.maestro("approve", { env: { FLAVOUR: "pistachio-4711" } });
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.turns()[0].env.FLAVOUR).toBe("pistachio-4711");
  expect(shop.sh(`grep -rl pistachio-4711 . "$MAESTRO_STATE_DIR" || true`)).toBe("");
});

test("notify runs when a spec waits for the owner and when it finishes", async () => {
  const notify = ["sh", "-c", 'echo "$MAESTRO_PHASE: $1" >> "$SANDBOX/notified"', "notify"];
  const shop = await Shop.ran({
    config: { notify },
    script: { builder: [escalating(), building()] },
  });
  await shop.maestro("decide", "E1=a");
  await expect
    .poll(() => shop.sh('cat "$SANDBOX/notified" || true'))
    .toBe(
      "escalation-decision: Maestro: Totals include tax\ncandidate-ready: Maestro: Totals include tax",
    );
});
