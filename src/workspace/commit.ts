import { rmSync } from "node:fs";
import { join } from "node:path";
import { newMark, sweep } from "../process/sweep.js";
import { GitFailure, nulSeparated, splitNul, type Git, type GitOptions } from "./git.js";
import { outwaitIndexLock } from "./repository.js";

export type CommitOutcome =
  | { kind: "made" | "nothing" }
  /** `rejected` is the word of a hook. `blocked` is anything else: a lock, the identity, signing. */
  | { kind: "rejected" | "blocked"; message: string };

export interface CommitOptions {
  message: string;
  hooks: boolean;
  /** The caller knows that Git tracks every path, so they need not be staged first. */
  tracked?: boolean;
  signal?: AbortSignal;
}

const PATHS_FROM_INPUT = ["--pathspec-from-file=-", "--pathspec-file-nul"];

/** Commits these paths as they are on disk, and no others. The owner's staged work stays staged. */
export async function commitPaths(
  git: Git,
  paths: string[],
  { message, hooks, tracked, signal }: CommitOptions,
): Promise<CommitOutcome> {
  if (paths.length === 0) return { kind: "nothing" };
  // `--no-verify` would still run two of the hooks.
  const withoutHooks = ["-c", "core.hooksPath=/dev/null"];
  const mark = newMark();
  // Collecting garbage is left to the owner's own commits, where it surprises nobody.
  const settings = ["-c", "maintenance.auto=false", ...(hooks ? [] : withoutHooks)];
  let input: string | undefined;
  let isCommitting = false;
  try {
    await outwaitIndexLock(git.repository);
    const dropped = hooks ? await git.ignored(paths) : [];
    if (dropped.length > 0) {
      isCommitting = true;
      await commitDropping(git, paths, dropped, [...settings, "commit", `--message=${message}`], {
        signal,
        mark,
      });
      return { kind: "made" };
    }
    const staged = tracked ? git.fromTop(paths) : await stageChanged(git, paths);
    if (staged.length === 0) return { kind: "nothing" };

    isCommitting = true;
    input = nulSeparated(staged.map((path) => `:(literal)${path}`));
    await git.run([...settings, "commit", "--only", `--message=${message}`, ...PATHS_FROM_INPUT], {
      input,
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
    if (input && !tracked)
      await git
        .run([...withoutHooks, "reset", "--quiet", ...PATHS_FROM_INPUT], { input })
        .catch(() => {});
    // Git's own failures exit 128.
    return {
      kind: isCommitting && error.exitCode === 1 ? "rejected" : "blocked",
      message: error.message,
    };
  }
}

/** Returns those of the paths that then differ from HEAD, from the top of the working tree. */
async function stageChanged(git: Git, paths: string[]): Promise<string[]> {
  const ours = new Set(git.fromTop(paths));
  await git.stage(paths);
  return splitNul(await git.run(["diff", "--cached", "--name-only", "--no-renames", "-z"])).filter(
    (path) => ours.has(path),
  );
}

/**
 * `commit --only` takes every path from disk, also one that was untracked and ignored on purpose,
 * such as a file of secrets. So this commit is made from an index of its own.
 */
async function commitDropping(
  git: Git,
  paths: string[],
  dropped: string[],
  commit: string[],
  options: GitOptions,
): Promise<void> {
  const index = join(git.repository.gitDir, `maestro-index-${process.pid}`);
  const kept = paths.filter((path) => !dropped.includes(path));
  try {
    await git.run(["read-tree", "HEAD"], { index });
    await git.run(["update-index", "--force-remove", "-z", "--stdin"], {
      index,
      input: nulSeparated(git.fromTop(dropped)),
    });
    if (kept.length > 0) await git.stage(kept, index);
    await git.run(commit, { ...options, index });
    if (kept.length > 0) await git.stage(kept);
  } finally {
    rmSync(index, { force: true });
  }
}
