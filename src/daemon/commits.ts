import { join, relative } from "node:path";
import { commitMessage } from "../documents/commit-message.js";
import { readJournal } from "../proof/journal-file.js";
import { hasContract, isContractPath } from "../store/contract-files.js";
import { approvalFile, decidedFiles, questionsFile } from "../store/decision-files.js";
import { readBytes } from "../store/files.js";
import { specNotes, type Left } from "../store/notes.js";
import { projectionsOf, REPORT_FILE } from "../store/projections.js";
import { LOG_FILE, type SpecLog } from "../store/spec-log.js";
import { GIT_SETTINGS } from "../store/spec-store.js";
import type { Snapshot } from "../workspace/checkout.js";
import { commitPaths, type CommitOutcome } from "../workspace/commit.js";
import type { GitCheckout } from "../workspace/git-checkout.js";
import type { ProjectView } from "./view/project-view.js";

/**
 * Makes the commits that a spec is waiting for: its run's product changes, then its records.
 * Returns why it could not, and notes that for `status`.
 */
export async function commitPending(
  view: ProjectView,
  checkout: GitCheckout,
  spec: SpecLog,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const notes = specNotes(spec);
  const { left } = notes.read();
  let product: CommitOutcome | undefined;

  // While an agent or a breakage is in the product, the files are not as the run left them.
  if (left?.message && !spec.state.run && !readJournal(view.project)) {
    const { own, others } = await splitUncommitted(checkout, await checkout.snapshot(), left);
    product = await commitPaths(checkout.git, own, { message: left.message, hooks: true, signal });
    if (product.kind === "made" || product.kind === "nothing") {
      // What a hook rewrote stays the run's.
      const { tree, uncommitted } = await checkout.snapshot();
      notes.update({ left: uncommitted.length > 0 ? { tree, except: others } : undefined });
    }
  }
  const records =
    product?.kind === "blocked" ? product : await commitRecords(view, checkout, spec, signal);

  const [commitProblem] = [records, product].flatMap((outcome) =>
    outcome && "message" in outcome ? outcome.message : [],
  );
  notes.update({ commitProblem, ...(!commitProblem && { uncommitted: undefined }) });
  return commitProblem;
}

/** Tells the uncommitted files that are still as a run left them from everyone else's. */
export async function splitUncommitted(
  checkout: GitCheckout,
  { tree, uncommitted }: Snapshot,
  left: Left | undefined,
): Promise<{ own: string[]; others: string[] }> {
  // Git may have pruned an old snapshot. Then nothing is known to be the run's.
  const since =
    left && uncommitted.length > 0
      ? await checkout.changes(left.tree, tree).catch(() => null)
      : null;
  if (!since) return { own: [], others: uncommitted };
  const changed = new Set([...since.map(({ path }) => path), ...(left?.except ?? [])]);
  return {
    own: uncommitted.filter((path) => !changed.has(path)),
    others: uncommitted.filter((path) => changed.has(path)),
  };
}

async function commitRecords(
  view: ProjectView,
  { git }: GitCheckout,
  spec: SpecLog,
  signal?: AbortSignal,
): Promise<CommitOutcome> {
  view.store.prepare();
  // Once the owner has edited one of these, it is theirs to commit.
  const settings = Object.entries(GIT_SETTINGS)
    .filter(([name, text]) => readBytes(join(view.store.folder, name))?.toString() === text)
    .map(([name]) => spec.nameOf(`../${name}`));
  const status = await git.status([spec.nameOf(), ...settings]);
  if (spec.differsFromDisk) return { kind: "nothing" };

  const isRecord = recordTest(spec);
  const paths = [...status.changed, ...status.untracked].filter(
    (path) => settings.includes(path) || isRecord(relative(spec.nameOf(), path)),
  );
  const last = spec.events.at(-1);
  const what = `${last && "run" in last ? `${last.run} ` : ""}${last?.type.replaceAll("-", " ")}`;
  return commitPaths(git, paths, {
    message: commitMessage("chore(maestro)", `${what}: ${spec.state.title}`, spec.id),
    hooks: false,
    status,
    signal,
  });
}

/** An edit that is not approved, and an answer that is not submitted, are the owner's alone. */
function recordTest(spec: SpecLog): (path: string) => boolean {
  const open = spec.state.phase === "drafting-spec" ? approvalFile(spec) : questionsFile(spec);
  const records = new Set([
    LOG_FILE,
    REPORT_FILE,
    ...projectionsOf(spec).keys(),
    ...decidedFiles(spec).map(({ file }) => file.file),
    ...(open?.isUntouched ? [open.file] : []),
  ]);
  const isApproved = hasContract(spec, spec.state.approval?.contract.hash);
  return (path) => records.has(path) || (isApproved && isContractPath(path));
}
