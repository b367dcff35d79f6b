import defer * as childProcess from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { statKey } from "./checkout.js";

// These questions are asked before every write, so they are answered from files, without Git.

export interface Repository {
  /** The top of the working tree. */
  top: string;
  /** This worktree's own Git directory. */
  gitDir: string;
  /** The project's folder within the working tree: empty, or ending in a slash. */
  prefix: string;
}

export function findRepository(root: string): Repository | null {
  for (let top = root; ; top = dirname(top)) {
    const dotGit = join(top, ".git");
    const isLink = statSync(dotGit, { throwIfNoEntry: false })?.isFile();
    const gitDir = isLink
      ? resolve(
          top,
          readFileSync(dotGit, "utf8")
            .replace(/^gitdir:/, "")
            .trim(),
        )
      : dotGit;
    if (existsSync(join(gitDir, "HEAD")))
      return { top, gitDir, prefix: top === root ? "" : `${relative(top, root)}/` };
    if (top === dirname(top)) return null;
  }
}

/** Null for a detached HEAD, and without a repository. */
export function currentBranch(repository: Repository | null): string | null {
  if (!repository) return null;
  const branch = /^ref: refs\/heads\/(.+)/.exec(
    readFileSync(join(repository.gitDir, "HEAD"), "utf8"),
  )?.[1];
  // A reftable repository keeps HEAD in its tables, and this name in the file.
  if (branch !== ".invalid") return branch ?? null;
  return (
    childProcess
      .spawnSync("git", ["branch", "--show-current"], {
        cwd: repository.top,
        encoding: "utf8",
      })
      .stdout?.trim() || null
  );
}

/** A commit made during one of these is lost by its `--abort`, or deletes its state. */
export const OPERATION_FILES = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  sequencer: "cherry-pick or revert",
  BISECT_LOG: "bisect",
  SQUASH_MSG: "squash merge (`git commit` or `git reset` ends it)",
};

export function gitOperation(repository: Repository | null): string | null {
  const found =
    repository &&
    Object.entries(OPERATION_FILES).find(([file]) => existsSync(join(repository.gitDir, file)));
  return found ? `A Git ${found[1]} is under way, and Maestro writes nothing until it ends.` : null;
}

export const isIndexLocked = (repository: Repository | null): boolean =>
  !!repository && existsSync(join(repository.gitDir, "index.lock"));

/** Its result says whether a Git command has been changing the working tree since this call. */
export function watchForGit(repository: Repository | null): () => boolean {
  const indexKey = () => repository && statKey(join(repository.gitDir, "index"));
  const [wasLocked, before] = [isIndexLocked(repository), indexKey()];
  return () => wasLocked || isIndexLocked(repository) || indexKey() !== before;
}

const PATIENCE_MS = 1000;

/**
 * Lets a Git command of the owner's finish changing the working tree. A lock older than the wait
 * is stale or held by an open editor, and is not waited for.
 */
export async function outwaitIndexLock(repository: Repository | null): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (repository && Date.now() < deadline) {
    const lock = statSync(join(repository.gitDir, "index.lock"), { throwIfNoEntry: false });
    if (!lock || Date.now() - lock.mtimeMs > PATIENCE_MS) return;
    await sleep(10);
  }
}
