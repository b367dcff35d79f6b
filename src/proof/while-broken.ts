import { join } from "node:path";
import type { Project } from "../config/project.js";
import { readBytes } from "../store/files.js";
import { whereabouts, whereCaught } from "../workspace/breakage-watch.js";
import type { Checkout } from "../workspace/checkout.js";
import { GitCheckout } from "../workspace/git-checkout.js";
import { watchForGit } from "../workspace/repository.js";
import { sameBytes, type PlannedFile } from "./breakage.js";
import { applyBreakage, restoreBreakage } from "./journal.js";

/** Someone got at a file while it was broken. The message tells the owner where things went. */
export class VoidProof extends Error {}

/**
 * Breaks the files, calls `use`, and restores them on every way out. Returns null, having broken
 * nothing, where a file is no longer what the plan was made from.
 */
export async function whileBroken<Result>(
  {
    project,
    checkout,
    onFilesChanged,
  }: { project: Project; checkout: Checkout; onFilesChanged?: () => void },
  specId: string,
  files: PlannedFile[],
  use: () => Promise<Result>,
): Promise<Result | null> {
  const git = checkout instanceof GitCheckout ? checkout.git : undefined;
  // Every way of catching a file rewrites the index.
  const hasGitStirred = watchForGit(git?.repository ?? null);
  const before = git && (await whereabouts(git, files));
  if (files.some(({ path, original }) => !sameBytes(readBytes(join(project.root, path)), original)))
    return null;

  const breakAndUse = async () => {
    applyBreakage(project, specId, files, before);
    onFilesChanged?.();
    return use();
  };
  const [outcome] = await Promise.allSettled([breakAndUse()]);
  const troubles = restoreBreakage(project);
  onFilesChanged?.();
  const caught = git && before && hasGitStirred() && (await whereCaught(git, files, before));
  if (caught) troubles.unshift(caught);

  // This outranks a failure of `use`, because the owner has to hear of it.
  if (troubles.length > 0) throw new VoidProof(`The proof is void. ${troubles.join(" ")}`);
  await checkout.overlook(files.map(({ path }) => path));
  if (outcome.status === "rejected") throw outcome.reason;
  return outcome.value;
}
