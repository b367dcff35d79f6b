import type { Account, WorkflowEvent } from "./events.js";
import type { Role } from "./handoff.js";
import { phases, type Phase } from "./phases.js";
import { mergeChanges, reportedIn, type Result, type Run, type WorkflowState } from "./state.js";
import { workflowMachine } from "./workflow-machine.js";

type TimedEvent = WorkflowEvent & { at: string };

const snapshots = new Map(
  phases.map((phase) => [phase, workflowMachine.resolveState({ value: phase })]),
);

/** The phase that the event leads to, or undefined where the machine does not take it. */
export function nextPhase(phase: Phase, event: WorkflowEvent): Phase | undefined {
  const snapshot = snapshots.get(phase);
  // A snapshot that is done would still take events, so its status is asked first.
  if (snapshot?.status !== "active") return undefined;
  // The machine is flat, so the target says it all. `transition` would set up an actor each time.
  const [taken] = workflowMachine.getTransitionData(snapshot, event);
  return taken && ((taken.target?.[0]?.key as Phase | undefined) ?? phase);
}

/** Applies one event. Throws for an event that `decide` could not have produced in this phase. */
export function evolve(state: WorkflowState, event: TimedEvent): WorkflowState {
  const phase = nextPhase(state.phase, event);
  if (!phase) throw new Error(`${event.type} cannot happen in the phase ${state.phase}`);
  return { ...state, ...factsOf(state, event), phase };
}

function factsOf(state: WorkflowState, event: TimedEvent): Partial<WorkflowState> {
  switch (event.type) {
    case "spec-created":
      return { title: event.title };
    case "spec-approved":
      return {
        title: event.title,
        approvals: state.approvals + 1,
        approval: { name: event.approval, contract: event.contract, criteria: event.criteria },
        ...(event.keep ? {} : { evidence: null, unheard: [], finish: null, requested: false }),
      };
    case "spec-held":
      return { hold: { code: event.code, message: event.message }, requested: false };
    case "spec-paused":
      return {
        hold: state.hold ?? { code: "paused", message: "You paused it." },
        requested: false,
      };
    case "run-requested":
      return { hold: null, requested: true };
    case "run-started": {
      const { run: name, at: startedAt, role, agent, model, notices, maxAttempts } = event;
      const { branch, head, tree, briefing } = event;
      const agentFacts = { role, agent, model, notices, maxAttempts };
      const begun = { name, startedAt, ...agentFacts, branch, head, tree, briefing };
      return {
        run: { ...begun, attempt: 1, crashes: 0, handoff: null, rejected: [] },
        requested: false,
        branch,
      };
    }
    case "run-resumed":
      return inRun(state, (run) => ({ crashes: run.crashes + Number(event.afterCrash) }));
    case "product-rechecked":
      return { evidence: event.evidence };
    case "handoff-submitted":
      return inRun(state, () => ({ handoff: event.handoff }));
    case "attempt-rejected":
      return inRun(state, ({ attempt, handoff, rejected }) => ({
        attempt: attempt + Number(event.counted),
        handoff: null,
        rejected: [...rejected, { attempt, handoff, evidence: event.evidence }],
      }));
    case "build-completed":
      return withResult(state, event, "builder", { evidence: event.evidence });
    case "build-escalated": {
      const { evidence, escalations } = event;
      return {
        ...withResult(state, event, "builder", { outcome: "escalated", evidence, escalations }),
        evidence,
      };
    }
    case "verification-completed":
      return withResult(state, event, "verifier", {
        evidence: event.evidence,
        findings: event.findings,
      });
    case "escalations-decided":
    case "findings-decided":
      return {
        results: state.results.map((result) =>
          result.name === event.run ? { ...result, answers: event.answers } : result,
        ),
        requested: false,
      };
    case "simplification-completed": {
      const { outcome, reason, evidence, fingerprints, patch } = event;
      return {
        ...withResult(state, event, "simplifier", { outcome, reason, evidence }),
        finish: { fingerprints, patch },
        note: null,
      };
    }
    case "run-failed":
      return { ...afterRun(state, event), hold: { code: "run-failed", message: event.message } };
    case "run-stopped":
      return afterRun(state, event);
    case "spec-reopened":
      return { note: event.note, finish: null };
    case "product-changed":
      return {};
    case "spec-abandoned":
      return { hold: null, requested: false };
  }
}

function inRun({ run }: WorkflowState, update: (run: Run) => Partial<Run>): Partial<WorkflowState> {
  if (!run) throw new Error("no run is under way");
  return { run: { ...run, ...update(run) } };
}

interface RunEnd {
  run: string;
  at: string;
  account: Account;
}

function afterRun(
  { run, changes, spent, unheard }: WorkflowState,
  { at, account }: RunEnd,
): Partial<WorkflowState> {
  return {
    run: null,
    unheard: run ? [...unheard, ...reportedIn(run)] : unheard,
    changes: mergeChanges(changes, account.changes),
    spent: {
      tokens: spent.tokens + (account.usage?.tokens ?? 0),
      cost: spent.cost + (account.usage?.cost ?? 0),
      runMs: spent.runMs + (run ? Date.parse(at) - Date.parse(run.startedAt) : 0),
    },
  };
}

function withResult(
  state: WorkflowState,
  end: RunEnd,
  role: Role,
  facts: Partial<Result>,
): Partial<WorkflowState> {
  const result: Result = {
    name: end.run,
    role,
    outcome: "done",
    reason: null,
    approval: state.approval?.name ?? "",
    run: state.run,
    endedAt: end.at,
    usage: end.account.usage,
    evidence: null,
    escalations: [],
    findings: [],
    answers: null,
    ...facts,
  };
  return {
    ...afterRun(state, end),
    results: [...state.results, result],
    ...(role === "verifier" && { unheard: [] }),
    evidence: result.evidence ?? state.evidence,
  };
}
