import { existsSync, readdirSync } from "node:fs";
import { resolve } from "node:path";
import { GitFailure, WITHOUT_HOOKS, type Git, type Status } from "./git.js";
import { graft, storeFiles } from "./graft.js";
import { outwaitIndexLock, watchForGit } from "./repository.js";

/** More would not be sure to fit on a command line. */
const MAX_PATHS = 500;

export interface CommitRequest {
  message: string;
  hooks: boolean;
  /** What Git has just said of the paths, if it named each as changed or untracked. */
  status?: Status;
}

/**
 * `git commit` looks at every file, whatever it commits. This makes the same commit from the paths
 * alone. It returns false for all that `git commit` must do or explain: hooks, signing, a first or
 * an empty commit, a held lock, a HEAD that has moved. The paths may then be staged.
 */
export async function commitDirectly(
  git: Git,
  wanted: string[],
  { message, hooks, status }: CommitRequest,
): Promise<boolean> {
  try {
    if (wanted.length > MAX_PATHS || (hooks && (await hasHooks(git))) || (await signs(git)))
      return false;
    const { head, known, changed, untracked } = status ?? (await git.status(wanted));
    const paths = wanted.filter((path) => changed.includes(path) || untracked.includes(path));
    if (!head || paths.length === 0) return false;

    const makeCommit = async () => {
      const edits = await storeFiles(git, paths, known);
      if (paths.every((path) => edits.get(path) === (known.get(path) ?? null))) return null;
      const args = ["commit-tree", "-p", head, await graft(git, head, edits)];
      return (await git.run(args, { input: message })).trim();
    };
    // The index goes first. Left behind HEAD, it would undo this commit with the owner's next one.
    const staging = git.stage(paths).then(() => watchForGit(git.repository));
    const [made, staged] = await Promise.allSettled([makeCommit(), staging]);
    if (made.status === "rejected" || !made.value || staged.status === "rejected") return false;

    const reason = `commit: ${message.split("\n")[0]}`;
    const input = `start\nupdate HEAD ${made.value} ${head}\ncommit\n`;
    await git.run([...WITHOUT_HOOKS, "update-ref", "-m", reason, "--stdin"], { input });
    // A `git reset` in between has put the index behind after all.
    const hasGitStirred = staged.value;
    if (hasGitStirred()) await outwaitIndexLock(git.repository).then(() => git.stage(paths));
    return true;
  } catch (error) {
    if (error instanceof GitFailure) return false;
    throw error;
  }
}

const signs = async (git: Git) =>
  (await git.run(["config", "--type=bool", "--default=false", "commit.gpgSign"])).trim() === "true";

/** Any hook counts, as a file or, with newer Git, in the config. */
async function hasHooks(git: Git): Promise<boolean> {
  const [path, settings] = await Promise.all([
    git.run(["rev-parse", "--git-path", "hooks"]),
    git.run(["config", "--list", "--name-only"]),
  ]);
  const folder = resolve(git.repository.top, path.replace(/\n$/, ""));
  const isFolder = existsSync(`${folder}/`);
  return (
    /^hook\./m.test(settings) ||
    (isFolder && readdirSync(folder).some((name) => !name.endsWith(".sample")))
  );
}
