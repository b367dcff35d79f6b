import type { Git } from "./git.js";
import { watchForGit } from "./repository.js";

export interface BrokenFile {
  path: string;
  /** Null where the breakage deletes the file. */
  broken: Buffer | null;
}

const places = [
  { revision: "HEAD", name: "the latest commit" },
  { revision: "refs/stash", name: "the latest stash" },
  { revision: "", name: "the index" },
];

/**
 * Call this before breaking files, and its result after restoring them. That says where a commit,
 * a stash or `git add` caught the breakage meanwhile, if one did.
 */
export async function watchBreakage(
  git: Git,
  files: BrokenFile[],
): Promise<() => Promise<string | null>> {
  const lookups = places.flatMap((place) => files.map((file) => ({ ...place, ...file })));
  const lookUp = async () => {
    const input = lookups
      .map(({ revision, path }) => `${revision || ":0"}:${git.fromTop([path])[0]}\n`)
      .join("");
    const lines = (await git.run(["cat-file", "--batch-check=%(objectname)"], { input })).split(
      "\n",
    );
    return lines.map((line) => (/^\w+$/.test(line) ? line : null));
  };
  const hasGitStirred = watchForGit(git.repository);
  const before = await lookUp();

  return async () => {
    // All three ways of catching a file rewrite the index.
    if (!hasGitStirred()) return null;
    const after = await lookUp();
    for (const [index, { revision, name, path, broken }] of lookups.entries()) {
      if (after[index] === before[index]) continue;
      const id =
        broken &&
        (
          await git.run(["hash-object", "--stdin", `--path=${git.fromTop([path])[0]}`], {
            input: broken,
          })
        ).trim();
      if (after[index] !== id) continue;
      const commit = revision && (await git.run(["rev-parse", "--short", revision])).trim();
      return `The broken ${path} was caught in ${name}${commit && ` (${commit})`}`;
    }
    return null;
  };
}
