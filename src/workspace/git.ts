import { randomUUID } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import defer * as library from "simple-git";
import { isDisplaced, isInNestedRepository } from "./disk-paths.js";
import type { Repository } from "./repository.js";

export class GitFailure extends Error {
  readonly exitCode: number | null;

  constructor(message: string, exitCode: number | null, options?: ErrorOptions) {
    super(message, options);
    this.exitCode = exitCode;
  }
}

export interface GitOptions {
  input?: string | Buffer;
  /** An index file to use instead of the owner's. */
  index?: string;
  signal?: AbortSignal;
  /** Marks Git and its hooks, so that they can be found and ended. */
  mark?: string;
  /** Exit codes besides 0 that are an answer and not a failure. */
  answers?: number[];
}

/** A file's mode and the id of its content, with a space between. */
export type Entry = string;

export interface Status {
  head: string | null;
  /** Tracked files, staged or not. */
  changed: string[];
  untracked: string[];
  /** Those of `changed` that are gone from the index, whether or not they are still on disk. */
  removed: string[];
  /** HEAD's entries for those of `changed` that it has. For a submodule, the staged one. */
  known: Map<string, Entry>;
}

const IN_HEAD = /^1 \S+ \S+ (1\d+) \d+ \d+ (\w+) \w+ (.*)$/s;
const STAGED_SUBMODULE = /^1 \S+ \S+ \d+ (160000) \d+ \w+ (\w+) (.*)$/s;

/** The index of about 10,000 files. */
const LARGE_INDEX_BYTES = 1024 * 1024;

/** Set inside hooks and aliases. They would point Git at some other repository or index. */
const LOCATION =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|OBJECT_DIRECTORY|\w+_PATHSPECS)$/;

/** `--no-verify` would still run two of the hooks. */
export const WITHOUT_HOOKS = ["-c", "core.hooksPath=/dev/null"];

export const nulSeparated = (paths: string[]): string => paths.map((path) => `${path}\0`).join("");

export const splitNul = (output: string): string[] => output.split("\0").filter(Boolean);

/** Git as the owner has set it up: their identity, signing, hooks and environment. */
export class Git {
  readonly repository: Repository;
  readonly #env: NodeJS.ProcessEnv;
  readonly #scratch: string;

  /** Private indexes are kept in the folder `scratch`. */
  constructor(repository: Repository, env: NodeJS.ProcessEnv, scratch: string) {
    this.repository = repository;
    this.#scratch = scratch;
    this.#env = Object.fromEntries(Object.entries(env).filter(([name]) => !LOCATION.test(name)));
  }

  get isLarge(): boolean {
    const index = statSync(join(this.repository.gitDir, "index"), { throwIfNoEntry: false });
    return !!index && index.size > LARGE_INDEX_BYTES;
  }

  /** Paths from the project root, as Git wants them: from the top of the working tree. */
  fromTop(paths: string[]): string[] {
    return paths.map((path) => this.repository.prefix + path);
  }

  /** simple-git sleeps 50 ms after a command that prints nothing, so callers prefer `--verbose`. */
  async run(
    args: string[],
    { input, index, signal, mark, answers = [] }: GitOptions = {},
  ): Promise<string> {
    const env = {
      ...this.#env,
      ...(index && { GIT_INDEX_FILE: index }),
      ...(mark && { [mark]: "1" }),
    };
    let exitCode: number | null = null;
    const git = library.simpleGit({
      baseDir: this.repository.top,
      abort: signal,
      input: () => input,
      // Output is whole only at `close`, which a hook's background process could put off for ever.
      completion: { onExit: args.includes("commit") ? 50 : false },
      allowEnvironment: Object.keys(env),
      allowConfig: ["*"],
      unsafe: {
        allowAbbreviatedOptions: true,
        allowUnsafeConfigEnvCount: true,
        allowUnsafeOutputPath: true,
      },
      // Left to itself, simple-git takes a silent non-zero exit and a killed Git for success.
      errors: (error, result) => {
        exitCode = result.exitCode;
        if (signal?.aborted) return error;
        if (exitCode === 0 || answers.includes(exitCode)) return undefined;
        return Buffer.concat([
          ...result.stdErr,
          ...result.stdOut,
          Buffer.from(`\n(git ended with ${exitCode})`),
        ]);
      },
    });
    try {
      // Split, a private index would leave its other half in the owner's Git directory.
      return await git.env(env).raw(index ? ["-c", "core.splitIndex=false", ...args] : args);
    } catch (cause) {
      throw new GitFailure(cause instanceof Error ? cause.message.trim() : "git failed", exitCode, {
        cause,
      });
    }
  }

  /** Lends an index that is empty at first. */
  async withIndex<Result>(use: (index: string) => Promise<Result>): Promise<Result> {
    const index = join(this.#scratch, `index-${randomUUID()}`);
    try {
      return await use(index);
    } finally {
      rmSync(index, { force: true });
    }
  }

  /** What differs from HEAD at or below `paths`. It takes no lock on the index. */
  async status(paths: string[]): Promise<Status> {
    const output = await this.run([
      "--no-optional-locks",
      "--literal-pathspecs",
      ..."status --porcelain=v2 -z --branch --no-ahead-behind --no-renames".split(" "),
      "--untracked-files=all",
      "--ignore-submodules=dirty",
      "--",
      ...this.fromTop(paths).map((path) => path || "."),
    ]);
    const entries = splitNul(output);
    const own = (path = "") => path.slice(this.repository.prefix.length);
    const matches = (pattern: RegExp) =>
      entries.map((entry) => pattern.exec(entry)).filter((match) => match !== null);
    const pathsOf = (pattern: RegExp) => matches(pattern).map(([, path]) => own(path));
    return {
      head: /^# branch\.oid (\w+)/.exec(entries[0] ?? "")?.[1] ?? null,
      changed: pathsOf(/^(?:1(?: \S+){7}|u(?: \S+){9}) (.*)$/s),
      removed: pathsOf(/^1 D\S(?: \S+){6} (.*)$/s),
      known: new Map(
        [IN_HEAD, STAGED_SUBMODULE]
          .flatMap(matches)
          .map(([, mode, id, path]) => [own(path), `${mode} ${id}`]),
      ),
      // A name that ends in a slash is a repository of its own.
      untracked: pathsOf(/^\? (.*[^/])$/s),
    };
  }

  async isInsideWorkTree(): Promise<boolean> {
    return (
      (await this.run(["rev-parse", "--is-inside-work-tree"], { answers: [128] })).trim() === "true"
    );
  }

  /** Whether HEAD holds this file as it is on disk. */
  async isCommitted(path: string): Promise<boolean> {
    const { head, changed, untracked } = await this.status([path]);
    if (!head || changed.length + untracked.length > 0) return false;
    // Git says nothing of an ignored file either.
    return (
      (await this.run(["--literal-pathspecs", "ls-files", "--", ...this.fromTop([path])])) !== ""
    );
  }

  /** Those of `paths` that Git ignores and does not track, or that lie in a submodule. */
  async ignored(paths: string[]): Promise<string[]> {
    // Reading the index is most of the work, and few paths need it.
    const matched = new Set(await this.#checkIgnore(paths, "--no-index"));
    const doubtful = paths.filter(
      (path) => matched.has(path) || isInNestedRepository(this.repository, path),
    );
    return this.#checkIgnore(doubtful);
  }

  /** Makes an index agree with the working tree about these paths. */
  async stage(paths: string[], index?: string): Promise<void> {
    const displaced = new Set(paths.filter((path) => isDisplaced(this.repository, path)));
    await this.forget([...displaced], index);
    const rest = paths.filter((path) => !displaced.has(path));
    await this.#updateIndex(
      "--add --remove --replace --ignore-skip-worktree-entries".split(" "),
      rest,
      index,
    );
  }

  /** Takes these paths out of an index, whatever is on disk. */
  forget(paths: string[], index?: string): Promise<void> {
    return this.#updateIndex(["--force-remove"], paths, index);
  }

  async #updateIndex(options: string[], paths: string[], index?: string): Promise<void> {
    if (paths.length === 0) return;
    const input = nulSeparated(this.fromTop(paths));
    await this.run(["update-index", ...options, "--verbose", "-z", "--stdin"], { input, index });
  }

  async #checkIgnore(paths: string[], ...options: string[]): Promise<string[]> {
    if (paths.length === 0) return [];
    const input = nulSeparated(this.fromTop(paths).map((path) => `./${path}`));
    const args = ["check-ignore", "--verbose", "--non-matching", "-z", "--stdin", ...options];
    // Four fields a path, of which the third is the pattern. A path in a submodule ends the list.
    const fields = (await this.run(args, { input, answers: [1, 128] })).split("\0");
    return paths.filter((_, index) => !/^(!|$)/.test(fields[index * 4 + 2] ?? "submodule"));
  }
}
