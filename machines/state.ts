import type { Answer, Change, EventOf, Usage } from "./events.js";
import type { Contract, Criterion } from "./contract.js";
import type { Evidence } from "./evidence.js";
import type { Escalation, Finding, Handoff, Role } from "./handoff.js";
import { findingsOf } from "./handoff-parts.js";
import type { Phase } from "./phases.js";

export interface Approval {
  name: string;
  contract: Contract;
  criteria: Criterion[];
}

export interface Run extends Omit<EventOf<"run-started">, "type" | "run"> {
  /** B1, V2 and so on. A run that ends with no result leaves its name to the next. */
  name: string;
  startedAt: string;
  attempt: number;
  crashes: number;
  /** This attempt's claim, once it is made. */
  handoff: Handoff | null;
  /** Earlier attempts, oldest first. */
  rejected: { attempt: number; handoff: Handoff | null; evidence: Evidence }[];
}

/** A run that ended with a result. */
export interface Result {
  name: string;
  role: Role;
  outcome: "done" | "escalated" | "undone" | "skipped";
  reason: string | null;
  /** The approval that it worked under. */
  approval: string;
  /** Null for a simplifier that never started. */
  run: Run | null;
  endedAt: string;
  usage: Usage | null;
  evidence: Evidence | null;
  escalations: Escalation[];
  findings: Finding[];
  answers: Answer[] | null;
}

/** All that the log says about one spec. */
export interface WorkflowState {
  phase: Phase;
  title: string | null;
  approvals: number;
  approval: Approval | null;
  run: Run | null;
  results: Result[];
  /** The hold that lasts until the owner's next `run`. Other holds follow from circumstances. */
  hold: { code: EventOf<"spec-held">["code"] | "paused"; message: string } | null;
  /** The owner has asked for the next run, and it has not started yet. */
  requested: boolean;
  /** The latest proofs of each criterion under the current approval. */
  evidence: Evidence | null;
  /** What a verifier reported in a run that then ended with no result. The next one inherits it. */
  unheard: Finding[];
  /** The net change of all runs to each product file. */
  changes: Change[];
  /** The owner's note from `reopen`, until the spec is finished again. */
  note: string | null;
  finish: Pick<EventOf<"simplification-completed">, "fingerprints" | "patch"> | null;
  branch: string | null;
  spent: Usage & { runMs: number };
}

export const initialState: WorkflowState = {
  phase: "drafting-spec",
  title: null,
  approvals: 0,
  approval: null,
  run: null,
  results: [],
  hold: null,
  requested: false,
  evidence: null,
  unheard: [],
  changes: [],
  note: null,
  finish: null,
  branch: null,
  spent: { tokens: 0, cost: 0, runMs: 0 },
};

const roleOfPhase: Partial<Record<Phase, Role>> = {
  "ready-for-builder": "builder",
  "ready-for-verifier": "verifier",
  "simplifier-running": "simplifier",
};

/** The role whose run the machine asks for next, if any. */
export const dueRole = (state: WorkflowState): Role | undefined =>
  state.run ? undefined : roleOfPhase[state.phase];

/** The result whose escalations or findings wait for the owner, if any. */
export const undecidedResult = ({ phase, results }: WorkflowState): Result | undefined =>
  phase === "escalation-decision" || phase === "findings-decision" ? results.at(-1) : undefined;

export const latestResult = (state: WorkflowState, role: Role): Result | undefined =>
  state.results.findLast((result) => result.role === role);

/** The findings of every attempt of a run so far. */
export const reportedIn = ({ rejected, handoff }: Run): Finding[] =>
  [...rejected.map((attempt) => attempt.handoff), handoff].flatMap(findingsOf);

export const criteriaOf = (state: WorkflowState): Criterion[] => state.approval?.criteria ?? [];

export const nextApprovalName = (state: WorkflowState): string => `A${state.approvals + 1}`;

export function nextRunName(state: WorkflowState, role: Role): string {
  const last = Number(latestResult(state, role)?.name.slice(1) ?? 0);
  return `${role.charAt(0).toUpperCase()}${last + 1}`;
}

/** Folds later changes into earlier ones, and drops files that are back where they began. */
export function mergeChanges(earlier: Change[], later: Change[]): Change[] {
  if (later.length === 0) return earlier;
  const merged = new Map(earlier.map((change) => [change.path, change]));
  for (const change of later) {
    merged.set(change.path, { ...(merged.get(change.path) ?? change), after: change.after });
  }
  return [...merged.values()].filter(({ before, after }) => before !== after);
}
