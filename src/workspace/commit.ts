import { GitFailure, nulSeparated, splitNul, type Git } from "./git.js";
import { outwaitIndexLock } from "./repository.js";

export type CommitOutcome =
  | { kind: "made" | "nothing" }
  /** `rejected` is the word of a hook. `blocked` is anything else: a lock, the identity, signing. */
  | { kind: "rejected" | "blocked"; message: string };

export interface CommitOptions {
  message: string;
  hooks: boolean;
  signal?: AbortSignal;
}

const PATHS_FROM_INPUT = ["--pathspec-from-file=-", "--pathspec-file-nul"];

/** Commits these paths as they are on disk, and no others. The owner's staged work stays staged. */
export async function commitPaths(
  git: Git,
  paths: string[],
  { message, hooks, signal }: CommitOptions,
): Promise<CommitOutcome> {
  if (paths.length === 0) return { kind: "nothing" };
  // `--no-verify` would still run two of the hooks.
  const withoutHooks = ["-c", "core.hooksPath=/dev/null"];
  const ours = new Set(git.fromTop(paths));
  let input: string | undefined;
  try {
    await outwaitIndexLock(git.repository);
    await git.stage(paths);
    const staged = splitNul(
      await git.run(["diff", "--cached", "--name-only", "--no-renames", "-z"]),
    ).filter((path) => ours.has(path));
    if (staged.length === 0) return { kind: "nothing" };

    input = nulSeparated(staged.map((path) => `:(literal)${path}`));
    await git.run(
      [
        ...(hooks ? [] : withoutHooks),
        "commit",
        "--only",
        `--message=${message}`,
        ...PATHS_FROM_INPUT,
      ],
      { input, signal },
    );
    return { kind: "made" };
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    // Left staged, the paths would slip into the owner's next commit.
    if (input)
      await git
        .run([...withoutHooks, "reset", "--quiet", ...PATHS_FROM_INPUT], { input })
        .catch(() => {});
    // Git's own failures exit 128.
    return {
      kind: hooks && input && error.exitCode === 1 ? "rejected" : "blocked",
      message: error.message,
    };
  }
}
