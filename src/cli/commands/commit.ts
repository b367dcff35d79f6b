import { Refusal } from "../../../machines/refusal.js";
import { requireTrust } from "../../config/trust.js";
import { commitPending } from "../../daemon/commits.js";
import { committing } from "../../daemon/runs/blockers.js";
import { ProjectView } from "../../daemon/view/project-view.js";
import { Workshop } from "../../daemon/workshop.js";
import { specNotes } from "../../store/notes.js";
import { refreshDaemon, refuseInsideRun } from "../access.js";
import { result, type Handler } from "../command.js";

/** Git runs in this process's terminal, where signing can ask for a passphrase. */
export const commit: Handler = async ({ project }) => {
  refuseInsideRun();
  const view = new ProjectView(project);
  const { trust, branch } = view.now;
  requireTrust(trust);
  view.refuseWhileGitIsBusy();
  // A commit that the daemon is making right now is left to it.
  await refreshDaemon(project);

  const workshop = new Workshop(view);
  const checkout = committing(await workshop.config(), await workshop.checkout());
  const committed: string[] = [];
  for (const spec of view.store.all()) {
    if (!checkout || specNotes(spec).read().uncommitted?.branch !== branch) continue;
    const problem = spec.damage?.message ?? (await commitPending(view, checkout, spec));
    if (problem)
      throw new Refusal(
        "COMMIT_FAILED",
        `${spec.id} could not be committed: ${problem}`,
        "Mend that, then run `maestro commit` again. Its events are safe.",
      );
    committed.push(spec.id);
  }
  await refreshDaemon(project);
  return result({
    json: { committed },
    text: (safe) =>
      safe.committed.map((id) => `Committed ${id}`).join("\n") || "No commit is waiting.",
    next: "See the specs with `maestro status`.",
  });
};
