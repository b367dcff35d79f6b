import type { Hold } from "../../../machines/holds.js";
import { dueRole } from "../../../machines/state.js";
import type { DecisionFile } from "../../store/decision-files.js";
import { SPEC_FILE } from "../../store/contract-files.js";
import type { SpecLog } from "../../store/spec-log.js";

export interface Situation {
  hold: Hold | null;
  decision: DecisionFile | undefined;
  working: boolean;
  isServed: boolean;
}

/** The one thing for the owner to do next. */
export function nextStep(spec: SpecLog, { hold, decision, working, isServed }: Situation): string {
  const command = (name: string) => `\`maestro ${name} ${typed(spec.id)}\``;
  // Nothing watches the files while the daemon is stopped.
  const tick = (box: string, alternative: string) =>
    isServed
      ? `tick ${box} in ${decision?.label}, or run ${command(alternative)}`
      : `run ${command(alternative)}`;

  if (spec.summary?.phase === "abandoned") return 'Begin another with `maestro new "title"`.';
  if (spec.summary)
    return `Review the work with ${command("report")}, and merge it when you are content.`;

  const { state } = spec;
  if (working)
    return isServed
      ? `The ${state.run?.role ?? dueRole(state) ?? "daemon"} is at work. Wait with ${command("wait")}.`
      : "Run `maestro daemon start` to go on.";
  if (hold) {
    return {
      "damaged-log": spec.damage?.hint ?? "",
      "git-busy": "Finish or abort the Git operation.",
      "contract-changed": `Restore the text, or ${tick("Approve", "approve")}.`,
      untrusted: "Read the config, then run `maestro trust`.",
      "checkout-busy": `Finish or abandon the other spec, then run ${command("run")}.`,
      "dirty-tree": `Commit or stash those files and run ${command("run")}, or add --include to make them part of the work.`,
      "run-failed": `Mend the cause, then run ${command("run")}.`,
      paused: `Go on with ${command("run")}.`,
    }[hold.code];
  }
  if (state.run)
    return `Read ${command("brief")}, do the ${state.run.role}'s work, and end with \`maestro handoff FILE\`.`;
  if (state.phase === "drafting-spec")
    return `Write ${spec.nameOf(SPEC_FILE)}, then ${tick("Approve", "approve")}.`;
  return isServed
    ? `Answer in ${decision?.label} and tick Submit, or run ${command("decide")}.`
    : `Answer in ${decision?.label}, then run ${command("decide")}.`;
}

/** An id as it can be typed in a shell. */
const typed = (id: string) => (id.includes(" ") ? `"${id}"` : id);
