import { isFinished } from "./phases.js";
import { dueRole, type WorkflowState } from "./state.js";

/** In the order in which they are shown: the first that applies hides the rest. */
export const holdCodes = [
  "damaged-log",
  "git-busy",
  "contract-changed",
  "untrusted",
  "checkout-busy",
  "dirty-tree",
  "run-failed",
  "paused",
] as const;

export interface Hold {
  code: (typeof holdCodes)[number];
  message: string;
}

/** What the log cannot know. Each text is the cause of a hold, or null where there is none. */
export interface Circumstances {
  damage: string | null;
  gitBusy: string | null;
  contractChange: string | null;
  distrust: string | null;
  /** A failure that could not be written to the log. */
  stall: string | null;
  /** The spec was last moved elsewhere: on another branch, or in another checkout. */
  foreign: string | null;
  autoRun: boolean;
}

export function holdOf(state: WorkflowState, now: Circumstances): Hold | null {
  if (now.damage) return { code: "damaged-log", message: now.damage };
  if (isFinished(state.phase)) return null;
  if (now.gitBusy) return { code: "git-busy", message: now.gitBusy };
  if (now.contractChange) return { code: "contract-changed", message: now.contractChange };
  if (now.distrust) return { code: "untrusted", message: now.distrust };
  if (now.stall) return { code: "run-failed", message: now.stall };
  if (state.hold) return state.hold;
  if (now.foreign) return { code: "paused", message: now.foreign };

  // The simplifier follows on from the verifier's run, or from the owner's decision.
  const role = dueRole(state);
  const needsRequest = !now.autoRun && !state.requested && role && role !== "simplifier";
  return needsRequest
    ? { code: "paused", message: `autoRun is off, so the ${role} waits for you.` }
    : null;
}
