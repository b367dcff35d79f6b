import { describe, expect, test } from "vitest";
import { decide } from "../../machines/decide.js";
import { verdictOf } from "../../machines/verdicts.js";
import { holdOf } from "../../machines/holds.js";
import {
  account,
  after,
  answer,
  approve,
  criterion,
  evidence,
  finish,
  judgeBuild,
  judgeVerification,
  pathTo,
  proof,
  start,
  submit,
} from "../support/history.js";
import { building, edit, escalating, finding, verifying } from "../support/shop.js";

const refusalOf = (command, state) => {
  try {
    return decide(command, state);
  } catch ({ code, message }) {
    return `${code}: ${message}`;
  }
};

describe("a builder's claim", () => {
  test("is tried again until the attempts run out, and then the daemon escalates", () => {
    const second = after(pathTo["builder-running"], judgeBuild("survived"), submit(building()));
    expect(second.run.attempt).toBe(2);
    expect(decide(judgeBuild("survived"), second)).toMatchObject([
      {
        type: "build-escalated",
        escalations: [
          {
            id: "E1",
            context: expect.stringContaining("AC1: survived"),
            options: [{ id: "retry" }],
          },
        ],
      },
    ]);
  });

  test.each([
    [
      "a failed check",
      { checks: [{ command: "npm test", exitCode: 1, durationMs: 1, excerpt: "" }] },
    ],
    ["a hook's refusal", { hookFailure: "no" }],
  ])("does not hold up with %s", (_, flaw) => {
    const command = judgeBuild("proven", { evidence: { ...evidence(proof("proven")), ...flaw } });
    expect(decide(command, after(pathTo["builder-running"]))).toMatchObject([
      { type: "attempt-rejected" },
    ]);
  });

  test("loses no attempt to a hook's rewrite, once", () => {
    const rewritten = judgeBuild("stale", { rewritten: true });
    const forgiven = [pathTo["builder-running"], rewritten].flat();
    expect(after(forgiven).run.attempt).toBe(1);
    expect(after(forgiven, submit(building()), rewritten).run.attempt).toBe(2);
  });

  const claims = (...acceptanceCriteria) => ({
    handoff: { ...building().handoff, acceptanceCriteria },
  });
  const [claim] = building().handoff.acceptanceCriteria;
  test.each([
    [claims(), "CRITERIA_MISMATCH: acceptanceCriteria: AC1 is missing."],
    [claims(claim, claim), "CRITERIA_MISMATCH: acceptanceCriteria: AC1 is repeated."],
    [claims(claim, { ...claim, id: "AC2" }), "AC2 is not in the approved spec"],
    [building({ breakage: [] }), "INVALID_HANDOFF: AC1: `breakage` is missing."],
    [building({ probe: undefined }), "AC1: `probe` is missing"],
    [building({ observation: "Seen." }), "but not both"],
    [
      building({ breakage: [{ file: "a.js", find: "x" }] }),
      "acceptanceCriteria[0].breakage[0]: must be {file, find, replace}",
    ],
    [building({ verdict: "proven" }), "acceptanceCriteria[0].verdict: unknown field"],
    [
      { handoff: { ...escalating().handoff, escalations: [] } },
      "escalations: must hold a question",
    ],
    [{ handoff: null }, "top level"],
  ])("is refused when malformed (%#)", (turn, message) => {
    expect(refusalOf(submit(turn), after(pathTo["builder-running"]))).toContain(message);
  });

  test("may repeat a fixed probe, but not change it or talk its way around it", () => {
    const state = after(
      approve("h1", { criteria: [criterion("AC1", { kind: "fixed", command: "make test" })] }),
      start("builder"),
    );
    expect(decide(submit(building({ probe: "make test" })), state)).toHaveLength(1);
    expect(refusalOf(submit(building({ probe: "true" })), state)).toMatch(/^FIXED_PROBE/);
    expect(refusalOf(submit(claims({ id: "AC1", observation: "It works." })), state)).toMatch(
      /^FIXED_PROBE/,
    );
  });
});

describe("a verification", () => {
  const verifierRunning = () => after(pathTo["verifier-running"]);

  test.each(["failed", "survived", "stale", "attested"])(
    "makes %s a finding at once",
    (verdict) => {
      expect(
        decide(judgeVerification(proof(verdict, "verifier")), verifierRunning()),
      ).toMatchObject([
        {
          type: "verification-completed",
          findings: [
            {
              id: "F1",
              acceptanceCriterion: "AC1",
              summary: `AC1 is not proven (${verdict}): Tax`,
            },
          ],
        },
      ]);
    },
  );

  test("is not tried again while anything survived", () => {
    const command = judgeVerification(
      proof("inconclusive", "verifier"),
      proof("survived", "cross"),
    );
    expect(decide(command, verifierRunning())).toMatchObject([{ type: "verification-completed" }]);
  });

  test("keeps a finding that a later attempt leaves out", () => {
    const state = after(
      pathTo["ready-for-verifier"],
      start("verifier"),
      submit(verifying({}, { findings: [finding()] })),
      judgeVerification(proof("inconclusive", "verifier")),
      submit(verifying({ breakage: edit("a", "b") })),
      judgeVerification(proof("proven", "verifier")),
    );
    expect(state.results.at(-1).findings).toEqual([finding()]);
  });

  test("keeps a finding whose run ends with no result, until the owner has heard it", () => {
    const again = [
      { type: "request-run", include: false },
      start("verifier"),
      submit(verifying()),
      judgeVerification(proof("proven", "verifier")),
    ];
    const paused = [
      ...pathTo["ready-for-verifier"],
      start("verifier"),
      submit(verifying({}, { findings: [finding("F9999")] })),
      { type: "pause" },
    ];
    expect(after(paused, again)).toMatchObject({
      phase: "findings-decision",
      unheard: [],
      results: [{}, { findings: [finding()] }],
    });
  });

  test("accepts an observation for a manual criterion", () => {
    const manual = approve("h1", { criteria: [criterion("AC1", { kind: "manual" })] });
    const state = after(
      manual,
      pathTo["verifier-running"].slice(2),
      judgeVerification(proof("attested", "verifier")),
    );
    expect(state.phase).toBe("simplifier-running");
  });

  test("stays unproven when its finding is rejected", () => {
    const state = after(
      pathTo["verifier-running"],
      judgeVerification(proof("survived", "cross")),
      answer("F1", "reject", "Good enough."),
      finish,
    );
    expect([state.phase, verdictOf("AC1", state.evidence.proofs)]).toEqual([
      "candidate-ready",
      "survived",
    ]);
  });
});

describe("answers", () => {
  test.each([
    [[], "F1 has no answer"],
    [[["F1", "reject"]], "F1 needs a reason for reject"],
    [[["F1", "maybe"]], 'F1 has no choice "maybe"'],
    [
      [
        ["F1", "fix-code"],
        ["F1", "fix-code"],
      ],
      "F1 is answered twice",
    ],
    [
      [
        ["F1", "fix-code"],
        ["F9", "fix-code"],
      ],
      "F9 is not an open question",
    ],
  ])("are taken whole or not at all (%#)", (pairs, message) => {
    const answers = pairs.map(([id, choice]) => ({ id, choice, reason: "" }));
    expect(refusalOf({ type: "decide", answers }, after(pathTo["findings-decision"]))).toContain(
      message,
    );
  });

  test("are read in any letter case", () => {
    expect(decide(answer("f1", "Fix-Code"), after(pathTo["findings-decision"]))[0].answers).toEqual(
      [{ id: "F1", choice: "fix-code", reason: "" }],
    );
  });
});

test("--keep is refused when a criterion has changed", () => {
  const command = approve("h2", { keep: true, criteria: [{ ...criterion(), body: "Adds VAT." }] });
  expect(refusalOf(command, after(pathTo["findings-decision"]))).toMatch(/^CRITERIA_MISMATCH/);
});

test("a run is resumed after two crashes, and not after a third", () => {
  const crash = { type: "resume-run", afterCrash: true };
  const state = after(pathTo["builder-running"], crash, { ...crash, afterCrash: false }, crash);
  expect(refusalOf(crash, state)).toMatch(/^WRONG_PHASE/);
});

test("a run with no result leaves its name to the next", () => {
  const state = after(
    pathTo["builder-running"],
    { type: "fail-run", message: "Timed out.", account },
    { type: "request-run", include: false },
    start("builder"),
  );
  expect(state.run.name).toBe("B1");
});

test("the first hold that applies is shown", () => {
  const state = after(pathTo["ready-for-builder"], {
    type: "hold",
    code: "dirty-tree",
    message: "Dirty.",
  });
  const now = {
    damage: "x",
    gitBusy: "x",
    contractChange: "x",
    distrust: "x",
    stall: null,
    foreign: "x",
    autoRun: false,
  };
  const shown = ["damage", "gitBusy", "contractChange", "distrust", "foreign"].map((cause) => {
    const { code } = holdOf(state, now);
    now[cause] = null;
    return code;
  });
  expect(shown).toEqual(["damaged-log", "git-busy", "contract-changed", "untrusted", "dirty-tree"]);
  expect(holdOf(after(pathTo["ready-for-builder"]), now).code).toBe("paused");
});
