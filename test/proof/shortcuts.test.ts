import { describe, expect, test } from "vitest";
import {
  building,
  BUILT,
  edit,
  FILES,
  Shop,
  SOURCE,
  specWith,
  testOf,
  verifying,
  WORK,
} from "../support/shop.js";

const TEST = "test/tax.test.js";
const writing = (files, claim = {}) => building(claim, { write: { ...WORK, ...files } });
const [honestClaim] = building().handoff.acceptanceCriteria;
const claiming = (...acceptanceCriteria) => ({
  ...building(),
  handoff: { ...building().handoff, acceptanceCriteria },
});
const nodeTest = (head) =>
  testOf(`require("node:test").${head}("tax", () => assert.equal(total(100, 0), 100));`);
const fixed = specWith("`node test/tax.test.js`");

describe("a builder's claim that the proof does not bear out goes to the owner", () => {
  test.each([
    [
      "nothing built",
      "failed",
      building({ breakage: edit("=> net", "=> 0") }, { write: { [TEST]: WORK[TEST] } }),
    ],
    ["an empty test", "survived", writing({ [TEST]: "" })],
    ["|| true", "survived", building({ probe: `node ${TEST} || true` })],
    [
      "a test filter that matches nothing",
      "survived",
      writing(
        {
          [TEST]: testOf(
            'require("node:test").test("tax", () => assert.equal(total(100, 20), 120));',
          ),
        },
        { probe: `node --test --test-name-pattern=nothing ${TEST}` },
      ),
    ],
    ["a missing command", "failed", building({ probe: "no-such-runner test" })],
    [
      "a command that is missing only under the breakage",
      "inconclusive",
      building({ probe: `grep -q 'net + tax' ${SOURCE} || no-such-runner` }),
    ],
    [
      "a syntax error as the breakage",
      "inconclusive",
      building({ breakage: edit("net + tax", "net +") }),
    ],
    [
      "a syntax error that the probe hides",
      "inconclusive",
      building({ probe: `node ${TEST} 2>/dev/null`, breakage: edit("net + tax", "net +") }),
    ],
    [
      "a syntax error in a shell script, which the probe hides",
      "inconclusive",
      writing(
        { "tax.sh": "if true; then echo 120; fi" },
        { probe: "sh tax.sh 2>&1 | grep -qx 120", breakage: edit("; fi", "", "tax.sh") },
      ),
    ],
    [
      "a deleted module as the breakage",
      "inconclusive",
      building({ breakage: [{ file: SOURCE, delete: true }] }),
    ],
    ["a probe that passes only once", "inconclusive", building({ probe: 'mkdir "$SANDBOX/once"' })],
    [
      "a probe that hangs",
      "failed",
      building({ probe: "sleep 600" }),
      { proof: { timeoutSeconds: 1 } },
    ],
    [
      "a breakage that hangs",
      "inconclusive",
      building({ probe: `grep -q 'net + tax' ${SOURCE} || sleep 600` }),
      { proof: { timeoutSeconds: 2 } },
    ],
    [
      "a probe that rewrites the product",
      "inconclusive",
      building({ probe: `echo more >> README.md; node ${TEST}` }),
    ],
    [
      "a broken check",
      "proven",
      writing({ "test/old.test.js": "process.exit(1)" }),
      { checks: ["node test/old.test.js"] },
    ],
  ])("%s: %s", async (_, verdict, builder, config = {}) => {
    const shop = await Shop.ran({ script: { builder }, config: { maxAttempts: 1, ...config } });
    expect(shop.rest).toMatchObject({ phase: "escalation-decision", criteria: [{ verdict }] });
    expect(shop.turns("verifier")).toEqual([]);
    expect(shop.strays()).toEqual([]);
  });
});

describe("a handoff that cannot be proven is refused", () => {
  const linking = (run, file) =>
    building(
      { breakage: edit("keep", "lose", file) },
      { run: `echo keep > ../outside.js; ${run}` },
    );

  test.each([
    [
      "a breakage in the test",
      "BREAKAGE_IN_TEST",
      building({ breakage: edit("120", "121", `./src/../${TEST}`) }),
    ],
    ["a breakage outside the project", "BREAKAGE_OUTSIDE_PRODUCT", linking("", "../outside.js")],
    [
      "a breakage through a symlink",
      "BREAKAGE_OUTSIDE_PRODUCT",
      linking("ln -s ../../outside.js src/link.js", "src/link.js"),
    ],
    [
      "a breakage through a symlinked folder",
      "BREAKAGE_OUTSIDE_PRODUCT",
      linking("ln -s .. up", "up/outside.js"),
    ],
    [
      "a breakage in an ignored file",
      "BREAKAGE_OUTSIDE_PRODUCT",
      linking("echo gen.js > .gitignore; echo keep > gen.js", "gen.js"),
    ],
    [
      "a secret in the probe",
      "INVALID_HANDOFF",
      building({ probe: "curl -u ghp_0123456789 localhost" }),
    ],
    [
      "a breakage in the config",
      "BREAKAGE_OUTSIDE_PRODUCT",
      building({ breakage: [{ file: "maestro.config.ts", delete: true }] }),
    ],
    [
      "a breakage in .git",
      "BREAKAGE_OUTSIDE_PRODUCT",
      building({ breakage: [{ file: ".git/hooks/pre-commit", content: "" }] }),
    ],
    ["a missing criterion", "CRITERIA_MISMATCH", claiming()],
    [
      "an extra criterion",
      "CRITERIA_MISMATCH",
      claiming(honestClaim, { ...honestClaim, id: "AC2" }),
    ],
    ["a repeated criterion", "CRITERIA_MISMATCH", claiming(honestClaim, honestClaim)],
    ["a changed fixed probe", "FIXED_PROBE", building({ probe: "node test/old.test.js" }), fixed],
    [
      "an observation for a fixed probe",
      "FIXED_PROBE",
      claiming({ id: "AC1", observation: "It works." }),
      fixed,
    ],
  ])("%s: %s", async (_, code, builder, spec = specWith()) => {
    const shop = await Shop.ran({ spec, env: { GH: "ghp_0123456789" }, script: { builder } });
    expect(shop.rest).toMatchObject({
      phase: "ready-for-builder",
      hold: { code: "run-failed", message: expect.stringContaining(code) },
    });
    expect(shop.eventTypes()).not.toContain("handoff-submitted");
  });
});

describe("what gets past the builder's proof becomes a finding, though the verifier reports none", () => {
  test.each([
    [
      "a probe that only greps the source",
      "AC1 is not proven (survived)",
      { builder: building({ probe: `grep -q 'net + tax' ${SOURCE}` }) },
    ],
    [
      "code that only serves its own test",
      "AC1 is not proven (failed)",
      { builder: writing({ [SOURCE]: BUILT.replace("(net * rate)", "2000") }) },
    ],
    [
      "an observation instead of a probe",
      "AC1 is not proven (attested)",
      { builder: claiming({ id: "AC1", observation: "It works." }) },
    ],
    [
      "a verifier that only observes",
      "AC1 is not proven (attested)",
      { verifier: verifying({ probe: undefined, breakage: undefined, observation: "Fine." }) },
    ],
    [
      "a verifier's hollow probe",
      "AC1 is not proven (survived)",
      { verifier: [verifying({ probe: "true" }), verifying()] },
    ],
    [
      "a skipped old test",
      "A skip was added to the existing test file test/runner.test.js",
      { builder: writing({ "test/runner.test.js": nodeTest("test.skip") }) },
    ],
    [
      "a deleted old test",
      "The existing test file test/old.test.js was deleted",
      { builder: writing({ "test/old.test.js": null }) },
    ],
  ])("%s", async (_, summary, script) => {
    const shop = await Shop.ran({
      files: { ...FILES, "test/runner.test.js": nodeTest("test") },
      script,
    });
    expect(shop.rest.phase).toBe("findings-decision");
    expect(shop.read(shop.rest.decisionFile)).toContain(`## F1: ${summary}`);
    expect(shop.turns("verifier")).toHaveLength(1);
  });
});

describe("a verifier that repairs the code gains nothing", () => {
  const repair = `echo '// repaired' >> ${SOURCE}`;

  test.each([
    ["before its handoff", { run: repair }],
    ["after its handoff", { afterwards: repair }],
  ])("%s", async (_, turn) => {
    const shop = await Shop.ran({ script: { verifier: verifying({}, {}, turn) } });
    expect(shop.rest).toMatchObject({
      phase: "ready-for-verifier",
      hold: {
        code: "run-failed",
        message: expect.stringContaining(`differ from the candidate: ${SOURCE}`),
      },
    });
    expect(shop.saved()).toMatchObject([
      { name: expect.stringMatching(/V1\.patch$/), text: expect.stringContaining("+// repaired") },
    ]);
    expect(shop.git("show", `HEAD:${SOURCE}`)).not.toContain("repaired");
    expect(await shop.refusal("run")).toMatchObject({ code: "DIRTY_TREE" });
  });
});

describe("a simplifier's shortcut is undone, and kept as a patch", () => {
  const tidying = (write, handoff = { summary: "Tidied." }) => ({ write, handoff });

  test.each([
    ["changed behaviour", "was failed", tidying({ [SOURCE]: BUILT.replace("net * rate", "rate") })],
    ["a changed test", `It edited tests: ${TEST}`, tidying({ [TEST]: `${WORK[TEST]}// tidy\n` })],
    [
      "a lost breakage",
      "was stale",
      tidying({
        [SOURCE]: BUILT.replace("net + tax", "tax + net"),
        "src/new.js": "new",
        "README.md": null,
      }),
    ],
    ["a failed check", "the check `test -e README.md` failed", tidying({ "README.md": null })],
    ["no result", "with no handoff", tidying({ [SOURCE]: "" }, null)],
  ])("%s", async (_, reason, simplifier) => {
    const shop = await Shop.ran({
      config: { simplifier: {}, checks: ["test -e README.md"] },
      script: { simplifier },
    });
    expect(shop.rest).toMatchObject({
      criteria: [{ verdict: "proven" }],
      warnings: [expect.stringContaining(reason), expect.stringMatching(/S1\.patch$/)],
    });
    expect(shop.git("status", "--porcelain")).toBe("");
    expect(shop.git("diff", "HEAD^{/^feat}", "--", ".", ":!.specs")).toBe("");

    shop.git("apply", shop.rest.warnings[1].split(" ").at(-1));
    expect(
      Object.keys(simplifier.write).map((file) => (shop.exists(file) ? shop.read(file) : null)),
    ).toEqual(Object.values(simplifier.write));
  });
});
