import type { Git } from "./git.js";

/** For each place where Git could catch a file, and each file, the content's id or null. */
export type Whereabouts = (string | null)[];

const places = [
  { revision: "HEAD", name: "the latest commit" },
  { revision: "refs/stash", name: "the latest stash" },
  { revision: ":0", name: "the index" },
];

export async function whereabouts(git: Git, files: { path: string }[]): Promise<Whereabouts> {
  const paths = git.fromTop(files.map(({ path }) => path));
  const input = places
    .flatMap(({ revision }) => paths.map((path) => `${revision}:${path}\n`))
    .join("");
  const lines = (await git.run(["cat-file", "--batch-check=%(objectname)"], { input })).split("\n");
  return lines.map((line) => (/^\w+$/.test(line) ? line : null));
}

/**
 * Says where a commit, a stash or `git add` has taken one of the files since `before`, in any form
 * but its original: the owner may have edited or renamed it on top of the breakage.
 */
export async function whereCaught(
  git: Git,
  files: { path: string; original: Buffer | null }[],
  before: Whereabouts,
): Promise<string | undefined> {
  const after = await whereabouts(git, files);
  const lookups = places.flatMap((place) => files.map((file) => ({ ...place, ...file })));
  for (const [index, { revision, name, path, original }] of lookups.entries()) {
    if (
      after[index] === before[index] ||
      after[index] === (original && (await idOf(git, path, original)))
    )
      continue;
    const commit =
      revision === ":0"
        ? ""
        : ` (${(await git.run(["rev-parse", "--short", revision], { answers: [128] })).trim()})`;
    return `The broken ${path} was caught in ${name}${commit}, and must be taken out of there.`;
  }
  return undefined;
}

/** simple-git leaves the input open when there is none, so an empty file is read from elsewhere. */
async function idOf(git: Git, path: string, content: Buffer): Promise<string> {
  const source = content.length > 0 ? "--stdin" : "/dev/null";
  return (
    await git.run(["hash-object", `--path=${git.fromTop([path])[0]}`, source], { input: content })
  ).trim();
}
