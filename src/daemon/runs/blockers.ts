import type { CommandOf } from "../../../machines/commands.js";
import type { Role } from "../../../machines/handoff.js";
import type { Config } from "../../config/schema.js";
import { someOf } from "../../documents/text.js";
import { checkoutNotes, specNotes } from "../../store/notes.js";
import type { SpecLog } from "../../store/spec-log.js";
import type { Checkout, Snapshot } from "../../workspace/checkout.js";
import { GitCheckout } from "../../workspace/git-checkout.js";
import { splitUncommitted } from "../commits.js";
import type { ProjectView } from "../view/project-view.js";

/** The checkout, where Maestro commits to it. */
export const committing = (config: Config, checkout: Checkout): GitCheckout | undefined =>
  config.git.commit && checkout instanceof GitCheckout ? checkout : undefined;

/** Two specs' work must not mix in one checkout: neither's evidence would hold. */
export function checkoutBusy(
  view: ProjectView,
  spec: SpecLog,
  running: SpecLog | undefined,
): CommandOf<"hold"> | undefined {
  const lastId = checkoutNotes(view.project).read().lastRun?.[view.now.branch ?? ""];
  const other = [running, lastId ? view.store.get(lastId) : undefined].find(
    (each) => each && each !== spec && each.isOpen,
  );
  return (
    other && {
      type: "hold",
      code: "checkout-busy",
      message: `${other.id} has been run in this checkout, on this branch, and is not finished.`,
    }
  );
}

export function claimCheckout(view: ProjectView, spec: SpecLog): void {
  const notes = checkoutNotes(view.project);
  notes.update({ lastRun: { ...notes.read().lastRun, [view.now.branch ?? ""]: spec.id } });
}

/** The owner's uncommitted work must not end up in an agent's commit, or in its evidence. */
export async function dirtyTree(
  checkout: GitCheckout | undefined,
  snapshot: Snapshot,
  spec: SpecLog,
  role: Role,
): Promise<CommandOf<"hold"> | undefined> {
  if (!checkout) return undefined;
  const { left } = specNotes(spec).read();
  // Only a builder, or the run itself, takes up work that is not on its way into a commit.
  const mayTakeUp = role === "builder" || spec.state.run || left?.message;
  const { others } = await splitUncommitted(checkout, snapshot, mayTakeUp ? left : undefined);
  if (others.length === 0) return undefined;
  return {
    type: "hold",
    code: "dirty-tree",
    message: `There are uncommitted changes that no run of this spec left: ${someOf(others, 20)}.`,
  };
}
