import { existsSync } from "node:fs";
import { join } from "node:path";
import { nulSeparated, splitNul, type Entry, type Git } from "./git.js";

// `git write-tree` needs an index of every file. These make a tree from a commit and a few changes,
// at a cost that does not grow with the repository. Paths are from the project root.

/** What each path is to become. Null takes it away, and with it all that lies below it. */
export type Edits = Map<string, Entry | null>;

/**
 * Stores the files as `git add` would, and returns their entries. What is `known` of them comes
 * first, since Git keeps a file's line ends, and its mode where the disk cannot tell.
 */
export async function storeFiles(
  git: Git,
  paths: string[],
  known: Map<string, Entry>,
): Promise<Edits> {
  if (paths.length === 0) return new Map();
  const { prefix } = git.repository;
  const seeds = paths.flatMap((path) =>
    known.has(path) ? `${known.get(path)}\t${prefix}${path}` : [],
  );
  const input = (await attributesOffDisk(git)) + nulSeparated(seeds);
  const listing = await git.withIndex(async (index) => {
    if (input) await git.run(["update-index", "--verbose", "-z", "--index-info"], { index, input });
    await git.stage(paths, index);
    return git.run(["ls-files", "--stage", "-z"], { index });
  });
  const entries = new Map(
    splitNul(listing).map((line) => [
      line.slice(line.indexOf("\t") + 1),
      line.split(" ", 2).join(" "),
    ]),
  );
  return new Map(paths.map((path) => [path, entries.get(prefix + path) ?? null]));
}

/** A sparse checkout may have these only in its index, and they name the filters. */
async function attributesOffDisk(git: Git): Promise<string> {
  if (!existsSync(join(git.repository.gitDir, "info/sparse-checkout"))) return "";
  return git.run(["ls-files", "--stage", "-z", "--", ":(glob)**/.gitattributes"]);
}

/** The tree of `folder`, from the top of the working tree, in commit `base` with these edits. */
export async function graft(
  git: Git,
  base: string | null,
  edits: Edits,
  folder = "",
): Promise<string> {
  const named = (path: string) => quoted(git.repository.prefix + path);
  // `fast-import` edits trees only within a commit. The `reset` leaves that commit without a ref.
  const script = [
    "commit refs/maestro/graft",
    "committer Maestro <> 0 +0000",
    "data 0",
    ...(base ? [`from ${base}`] : []),
    ...[...edits].flatMap(([path, entry]) => (entry ? [] : `D ${named(path)}`)),
    ...[...edits].flatMap(([path, entry]) => (entry ? `M ${entry} ${named(path)}` : [])),
    `ls ${quoted(folder.replace(/\/$/, ""))}`,
    "",
    "reset refs/maestro/graft",
    "",
  ];
  // Ignoring case, it would put a change into another file of nearly the same name.
  const args = ["-c", "core.ignoreCase=false", "fast-import", "--quiet"];
  const answer = await git.run(args, { input: script.join("\n") });
  // A folder with no files at all has no tree of its own.
  return (
    /^040000 tree (\w+)/.exec(answer)?.[1] ??
    (await git.run(["hash-object", "-t", "tree", "/dev/null"])).trim()
  );
}

const quoted = (path: string) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
