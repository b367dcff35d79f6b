import { newMark, sweep } from "../process/sweep.js";
import { commitDirectly, type CommitRequest } from "./direct-commit.js";
import { isDisplaced } from "./disk-paths.js";
import {
  GitFailure,
  nulSeparated,
  splitNul,
  WITHOUT_HOOKS,
  type Git,
  type GitOptions,
} from "./git.js";
import { outwaitIndexLock } from "./repository.js";

export type CommitOutcome =
  | { kind: "made" | "nothing" }
  /** `rejected` is the word of a hook. `blocked` is anything else: a lock, the identity, signing. */
  | { kind: "rejected" | "blocked"; message: string };

const PATHS_FROM_INPUT = ["--pathspec-from-file=-", "--pathspec-file-nul"];

/** Commits these paths as they are on disk, and no others. The owner's staged work stays staged. */
export async function commitPaths(
  git: Git,
  paths: string[],
  { signal, ...request }: CommitRequest & Pick<GitOptions, "signal">,
): Promise<CommitOutcome> {
  if (paths.length === 0) return { kind: "nothing" };
  const { message, hooks, status } = request;
  const { isLarge, repository } = git;
  const areTracked = status && !paths.some((path) => status.untracked.includes(path));
  const mark = newMark();
  // Collecting garbage is left to the owner's own commits, where it surprises nobody.
  const settings = ["-c", "maintenance.auto=false", ...(hooks ? [] : WITHOUT_HOOKS)];
  const commit = [...settings, "commit", `--message=${message}`];
  let stagedHere: string[] = [];
  let isCommitting = false;
  try {
    await outwaitIndexLock(repository);
    const displaced = new Set(paths.filter((path) => isDisplaced(repository, path)));
    const dropped = hooks ? await git.ignored(paths.filter((path) => !displaced.has(path))) : [];
    if (isLarge && dropped.length === 0 && (await commitDirectly(git, paths, request)))
      return { kind: "made" };

    const kept = paths.filter((path) => !dropped.includes(path));
    const staged = areTracked ? kept : await stageChanged(git, kept);
    if (staged.length + dropped.length === 0) return { kind: "nothing" };
    // A direct commit may have staged them before it gave up.
    if (!areTracked || isLarge) stagedHere = staged;
    isCommitting = true;
    if (displaced.size + dropped.length > 0)
      await commitFromOwnIndex(git, staged, dropped, commit, { signal, mark });
    else
      await git.run([...commit, "--only", ...PATHS_FROM_INPUT], {
        input: pathspecs(git, staged),
        signal,
        mark,
      });
    return { kind: "made" };
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    // Ending Git does not end its hooks.
    if (signal?.aborted) sweep(mark);
    // With no hook to object, exit 1 means that there was nothing to commit after all.
    if (!hooks && error.exitCode === 1) return { kind: "nothing" };
    // Left staged, the paths would slip into the owner's next commit.
    if (stagedHere.length > 0)
      await git
        .run([...WITHOUT_HOOKS, "reset", "--quiet", ...PATHS_FROM_INPUT], {
          input: pathspecs(git, stagedHere),
        })
        .catch(() => {});
    // Git's own failures exit 128.
    return {
      kind: isCommitting && error.exitCode === 1 ? "rejected" : "blocked",
      message: error.message,
    };
  }
}

const pathspecs = (git: Git, paths: string[]) =>
  nulSeparated(git.fromTop(paths).map((path) => `:(literal)${path}`));

/** Returns those of the paths that then differ from HEAD. */
async function stageChanged(git: Git, paths: string[]): Promise<string[]> {
  await git.stage(paths);
  const differing = new Set(
    splitNul(await git.run(["diff", "--cached", "--name-only", "--no-renames", "-z"])),
  );
  return paths.filter((path) => differing.has(git.repository.prefix + path));
}

/**
 * `commit --only` takes every path from disk. It fails on a file that has become a folder, and it
 * would commit one that was `dropped`: untracked and ignored on purpose, such as a file of secrets.
 */
async function commitFromOwnIndex(
  git: Git,
  kept: string[],
  dropped: string[],
  commit: string[],
  options: GitOptions,
): Promise<void> {
  await git.withIndex(async (index) => {
    await git.run(["read-tree", "HEAD"], { index });
    await git.forget(dropped, index);
    await git.stage(kept, index);
    await git.run(commit, { ...options, index });
  });
  // A hook may have rewritten them.
  await git.stage(kept);
}
