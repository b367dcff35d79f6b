import type { Bench } from "./bench.js";

/** What the daemon does around one role's agent. Each step records its own outcome. */
export interface RoleSteps {
  /** Before the agent starts. False means that this step has settled things without a run. */
  prepare?(bench: Bench): Promise<boolean>;
  /** As a handoff comes in. Throws a `Refusal`, which costs no attempt. */
  admit?(bench: Bench): Promise<void>;
  /** After a turn with a handoff. Ends the run, or opens its next attempt. */
  judge(bench: Bench): Promise<void>;
  /** When the run, or its start, ends with no result. */
  fail(bench: Bench, message: string): Promise<void>;
  /** When the owner ends the run: deals with its unfinished edits. */
  tidy?(bench: Bench, how: "pause" | "abandon"): Promise<void>;
}

/** Back to waiting, with a hold that names the cause. */
export async function holdAfterFailure(bench: Bench, message: string): Promise<void> {
  await bench.record(
    bench.spec.state.run
      ? { type: "fail-run", message, account: await bench.account() }
      : { type: "hold", code: "run-failed", message },
  );
}
