import type { Account, Answer, EventOf, WorkflowEvent } from "./events.js";
import type { Evidence } from "./evidence.js";
import type { UnnumberedFinding } from "./shortfalls.js";

/** The fields of an event that its command brings. `decide` supplies the names. */
type Facts<Type extends WorkflowEvent["type"]> = Omit<EventOf<Type>, "type" | "run" | "approval">;

/** Everything that can be asked of a spec, by the owner, an agent or the daemon. */
export type Command =
  | ({ type: "create" } & Facts<"spec-created">)
  | ({ type: "approve" } & Facts<"spec-approved">)
  | ({ type: "request-run" } & Facts<"run-requested">)
  | { type: "decide"; answers: Answer[] }
  | ({ type: "reopen" } & Facts<"spec-reopened">)
  // These two end a run that is under way, and then bring its account.
  | { type: "pause"; account?: Account }
  | { type: "abandon"; account?: Account }
  | { type: "submit-handoff"; handoff: unknown }
  | ({ type: "hold" } & Facts<"spec-held">)
  | ({ type: "start-run" } & Facts<"run-started">)
  | ({ type: "resume-run" } & Facts<"run-resumed">)
  | ({ type: "recheck" } & Facts<"product-rechecked">)
  // A handoff that escalates is not proven, and has no evidence.
  | { type: "judge-build"; evidence: Evidence | null; rewritten: boolean; account: Account }
  | {
      type: "judge-verification";
      evidence: Evidence;
      testFindings: UnnumberedFinding[];
      account: Account;
    }
  | { type: "retry-simplifier"; evidence: Evidence }
  | ({ type: "finish" } & Facts<"simplification-completed">)
  | ({ type: "notice-product-change" } & Facts<"product-changed">)
  | ({ type: "fail-run" } & Facts<"run-failed">)
  | { type: "stop-run"; account?: Account };

export type CommandOf<Type extends Command["type"]> = Extract<Command, { type: Type }>;
