import { matchAnswers, questionsOf } from "./answers.js";
import { parseHandoff } from "./claims.js";
import type { Command, CommandOf } from "./commands.js";
import type { Account, LoggedEvent, WorkflowEvent } from "./events.js";
import { holdsUp } from "./evidence.js";
import { nextPhase } from "./evolve.js";
import type { Role } from "./handoff.js";
import { escalationsOf, findingsOf } from "./handoff-parts.js";
import type { Phase } from "./phases.js";
import { Refusal } from "./refusal.js";
import { completeFindings, unprovenEscalation } from "./shortfalls.js";
import {
  criteriaOf,
  dueRole,
  nextApprovalName,
  nextRunName,
  reportedIn,
  undecidedResult,
  type Run,
  type WorkflowState,
} from "./state.js";

/** A crash that a run itself causes must not repeat for ever. */
export const MAX_CRASH_RESUMES = 2;

/** The events that a command leads to. Throws a `Refusal` for one that must not be taken. */
export function decide(command: Command, state: WorkflowState): WorkflowEvent[] {
  const events = eventsFor(command, state);
  let phase: Phase | undefined = state.phase;
  for (const event of events ?? []) phase &&= nextPhase(phase, event);
  if (events && phase) return events;
  throw wrongPhase(command.type, state);
}

export function wrongPhase(action: string, { phase, run }: WorkflowState): Refusal {
  return new Refusal(
    "WRONG_PHASE",
    `Cannot ${action.replaceAll("-", " ")} while the spec is ${phase}.`,
    run
      ? "Wait for the run with `maestro wait`, or end it with `maestro pause`."
      : "`maestro status` names the next step.",
  );
}

export function actorOf(command: Command, state: WorkflowState): LoggedEvent["actor"] {
  if (command.type === "submit-handoff") return state.run?.role ?? "daemon";
  return ownerCommands.has(command.type) ? "owner" : "daemon";
}

const ownerCommands = new Set<Command["type"]>([
  "create",
  "approve",
  "request-run",
  "decide",
  "reopen",
  "pause",
  "abandon",
]);

/** Null where the command does not fit what the spec is doing. The machine has the last word. */
function eventsFor(command: Command, state: WorkflowState): WorkflowEvent[] | null {
  const { run } = state;
  switch (command.type) {
    case "create":
      return state.title === null ? [{ ...command, type: "spec-created" }] : null;
    case "approve":
      return run ? null : [approve(command, state)];
    case "request-run":
      return run ? null : [{ ...command, type: "run-requested" }];
    case "decide":
      return answer(command, state);
    case "reopen":
      return [{ ...command, type: "spec-reopened" }];
    case "pause":
      return [...stop(run, command.account), { type: "spec-paused" }];
    case "abandon":
      return [...stop(run, command.account), { type: "spec-abandoned" }];
    case "hold":
      return run ? null : [{ ...command, type: "spec-held" }];
    case "start-run":
      if (dueRole(state) !== command.role || state.hold) return null;
      return [{ ...command, type: "run-started", run: nextRunName(state, command.role) }];
    case "resume-run":
      if (!run || (command.afterCrash && run.crashes >= MAX_CRASH_RESUMES)) return null;
      return [{ ...command, type: "run-resumed", run: run.name }];
    case "recheck":
      return [{ ...command, type: "product-rechecked" }];
    case "submit-handoff":
      return (
        run && [
          {
            type: "handoff-submitted",
            run: run.name,
            handoff: parseHandoff(run.role, command.handoff, criteriaOf(state)),
          },
        ]
      );
    case "judge-build":
      return hasClaimed(run, "builder") ? judgeBuild(command, run) : null;
    case "judge-verification":
      return hasClaimed(run, "verifier") ? [judgeVerification(command, run, state)] : null;
    case "retry-simplifier":
      if (!hasClaimed(run, "simplifier") || run.attempt >= run.maxAttempts) return null;
      return [{ ...command, type: "attempt-rejected", run: run.name, counted: true }];
    case "finish":
      return [
        { ...command, type: "simplification-completed", run: nextRunName(state, "simplifier") },
      ];
    case "notice-product-change":
      return run ? null : [{ ...command, type: "product-changed" }];
    case "fail-run":
      return run && [{ ...command, type: "run-failed", run: run.name }];
    case "stop-run":
      return run && stop(run, command.account);
  }
}

const hasClaimed = (run: Run | null, role: Role): run is Run =>
  run?.role === role && run.handoff !== null;

const stop = (run: Run | null, account: Account = { changes: [], usage: null }): WorkflowEvent[] =>
  run ? [{ type: "run-stopped", run: run.name, account }] : [];

function approve(command: CommandOf<"approve">, state: WorkflowState): WorkflowEvent {
  const isDraft = state.phase === "drafting-spec";
  if (
    state.phase !== "abandoned" &&
    !isDraft &&
    state.approval?.contract.hash === command.contract.hash
  ) {
    throw new Refusal(
      "WRONG_PHASE",
      `This contract is already approved, and the spec is ${state.phase}.`,
      "`maestro status` names the next step.",
    );
  }
  if (
    command.keep &&
    (isDraft || JSON.stringify(criteriaOf(state)) !== JSON.stringify(command.criteria))
  ) {
    throw new Refusal(
      "CRITERIA_MISMATCH",
      isDraft
        ? "A draft has no phase to keep."
        : "The criteria have changed, so the work so far does not cover them.",
      "Approve without --keep.",
    );
  }
  return { ...command, type: "spec-approved", approval: nextApprovalName(state) };
}

function answer(command: CommandOf<"decide">, state: WorkflowState): WorkflowEvent[] | null {
  const result = undecidedResult(state);
  if (!result) return null;
  const { answers, problems } = matchAnswers(questionsOf(result), command.answers);
  if (problems.length > 0) {
    throw new Refusal(
      "INVALID_DECISION",
      problems.join("\n"),
      "Answer every question at once, as ID=choice or ID=choice:reason.",
    );
  }
  return [
    {
      type: result.role === "builder" ? "escalations-decided" : "findings-decided",
      run: result.name,
      answers,
    },
  ];
}

function judgeBuild(
  { evidence, rewritten, account }: CommandOf<"judge-build">,
  run: Run,
): WorkflowEvent[] | null {
  const escalations = escalationsOf(run.handoff);
  if (escalations.length > 0)
    return [{ type: "build-escalated", run: run.name, escalations, evidence: null, account }];
  if (!evidence) return null;
  if (holdsUp(evidence)) return [{ type: "build-completed", run: run.name, evidence, account }];
  // A hook's rewrite is forgiven once an attempt, or it could go on for ever.
  const counted = !rewritten || run.rejected.at(-1)?.attempt === run.attempt;
  if (!counted || run.attempt < run.maxAttempts)
    return [{ type: "attempt-rejected", run: run.name, evidence, counted }];
  return [
    {
      type: "build-escalated",
      run: run.name,
      escalations: [unprovenEscalation(evidence, run.attempt)],
      evidence,
      account,
    },
  ];
}

function judgeVerification(
  { evidence, testFindings, account }: CommandOf<"judge-verification">,
  run: Run,
  state: WorkflowState,
): WorkflowEvent {
  const seen = evidence.proofs
    .filter(({ source }) => source !== "builder")
    .map(({ verdict }) => verdict);
  // Another attempt could replace a probe that failed or survived, and so hide the bug.
  const mayRetry =
    seen.includes("inconclusive") && !seen.includes("failed") && !seen.includes("survived");
  if (mayRetry && run.attempt < run.maxAttempts)
    return { type: "attempt-rejected", run: run.name, evidence, counted: true };

  const findings = completeFindings(
    findingsOf(run.handoff),
    [...state.unheard, ...reportedIn(run), ...testFindings],
    criteriaOf(state),
    evidence,
  );
  return { type: "verification-completed", run: run.name, evidence, findings, account };
}
