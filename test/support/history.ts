// Commands and states for testing the machine without a daemon.
import { decide } from "../../machines/decide.js";
import { evolve } from "../../machines/evolve.js";
import { initialState } from "../../machines/state.js";
import { building, escalating, finding, verifying } from "./shop.js";

export const account = { changes: [], usage: null };

export const criterion = (id = "AC1", probe = { kind: "prose" }) => ({
  id,
  title: "Tax",
  body: "Adds tax.",
  probe,
  breakage: null,
  failsByCompile: false,
});

export const proof = (verdict, source = "builder", id = "AC1") => ({
  criterion: id,
  source,
  verdict,
  reason: "Seen.",
  probe: "npm test",
  breakage: [],
});

export const evidence = (...proofs) => ({
  tree: "t1",
  commit: null,
  proofs,
  checks: [],
  remarks: [],
});

export const approve = (hash = "h1", more = {}) => ({
  type: "approve",
  title: "Tax",
  contract: { hash, files: [] },
  criteria: [criterion()],
  keep: false,
  ...more,
});

export const start = (role, maxAttempts = 2) => ({
  type: "start-run",
  role,
  agent: "command",
  model: null,
  notices: [],
  maxAttempts,
  branch: "main",
  head: null,
  tree: "t0",
  briefing: { agentsFiles: [], checks: [], files: [] },
});

export const submit = ({ handoff }) => ({ type: "submit-handoff", handoff });
export const judgeBuild = (verdict, more = {}) => ({
  type: "judge-build",
  evidence: evidence(proof(verdict)),
  rewritten: false,
  account,
  ...more,
});
export const judgeVerification = (...proofs) => ({
  type: "judge-verification",
  evidence: evidence(proof("proven"), ...proofs),
  testFindings: [],
  account,
});
export const answer = (id, choice, reason = "") => ({
  type: "decide",
  answers: [{ id, choice, reason }],
});
export const finish = {
  type: "finish",
  outcome: "done",
  reason: null,
  patch: null,
  evidence: null,
  fingerprints: {},
  account,
};

export const apply = (state, command) =>
  decide(command, state).reduce(
    (next, event) => evolve(next, { ...event, at: "2027-01-01T00:00:00.000Z" }),
    state,
  );

export const after = (...commands) => commands.flat().reduce(apply, initialState);

const approved = [{ type: "create", title: "Tax" }, approve()];
const built = [...approved, start("builder"), submit(building()), judgeBuild("proven")];
const verified = [
  ...built,
  start("verifier"),
  submit(verifying()),
  judgeVerification(proof("proven", "verifier")),
];

/** Commands that lead to each phase. A running one has its handoff in. */
export const pathTo = {
  "drafting-spec": approved.slice(0, 1),
  "ready-for-builder": approved,
  "builder-running": built.slice(0, -1),
  "escalation-decision": [
    ...approved,
    start("builder"),
    submit(escalating()),
    judgeBuild("proven", { evidence: null }),
  ],
  "ready-for-verifier": built,
  "verifier-running": verified.slice(0, -1),
  "findings-decision": [
    ...built,
    start("verifier"),
    submit(verifying({}, { findings: [finding()] })),
    judgeVerification(proof("proven", "verifier")),
  ],
  "simplifier-running": [
    ...verified,
    start("simplifier"),
    submit({ handoff: { summary: "Tidied." } }),
  ],
  "candidate-ready": [...verified, finish],
  abandoned: [...approved, { type: "abandon" }],
};

/** A command of every kind, and of every form that leads somewhere else. */
export const everyCommand = {
  create: { type: "create", title: "Tax" },
  approve: approve("h2"),
  "approve --keep": approve("h2", { keep: true }),
  "request-run": { type: "request-run", include: false },
  "decide E1=a": answer("E1", "a"),
  "decide E1=revise-spec": answer("E1", "revise-spec", "Unclear."),
  "decide F1=fix-code": answer("F1", "fix-code"),
  "decide F1=reject": answer("F1", "reject", "Fine."),
  "decide F1=revise-spec": answer("F1", "revise-spec", "Unclear."),
  "reopen --note": { type: "reopen", note: "Rename it." },
  "reopen --verify": { type: "reopen", note: null },
  pause: { type: "pause" },
  abandon: { type: "abandon" },
  hold: { type: "hold", code: "dirty-tree", message: "Dirty." },
  "start builder": start("builder"),
  "start verifier": start("verifier"),
  "start simplifier": start("simplifier"),
  "resume-run": { type: "resume-run", afterCrash: true },
  recheck: { type: "recheck", evidence: evidence(proof("proven")) },
  "hand off done": submit(building()),
  "hand off escalation": submit(escalating()),
  "hand off findings": submit(verifying({}, { findings: [finding()] })),
  "hand off summary": submit({ handoff: { summary: "Tidied." } }),
  "judge build proven": judgeBuild("proven"),
  "judge build survived": judgeBuild("survived"),
  "judge verification proven": judgeVerification(proof("proven", "verifier")),
  "judge verification inconclusive": judgeVerification(proof("inconclusive", "verifier")),
  "hand off no findings": submit(verifying()),
  "retry-simplifier": { type: "retry-simplifier", evidence: evidence() },
  finish,
  "notice-product-change": { type: "notice-product-change", tree: "t2" },
  "fail-run": { type: "fail-run", message: "Timed out.", account },
  "stop-run": { type: "stop-run", account },
};
