import { existsSync, lstatSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Repository } from "./repository.js";

// What the disk says of a path from the project root, where Git would be slow to say it, or fail.

/** Innermost first. */
const foldersOf = (path: string): string[] =>
  dirname(path) === "." ? [] : [dirname(path), ...foldersOf(dirname(path))];

export const isInNestedRepository = ({ top, prefix }: Repository, path: string): boolean =>
  foldersOf(path).some((folder) => existsSync(join(top, prefix, folder, ".git")));

/** Whether a folder has taken the place of this file, or a file or a symlink that of its folder. */
export function isDisplaced({ top, prefix }: Repository, path: string): boolean {
  const statOf = (each: string) => lstatSync(join(top, prefix, each), { throwIfNoEntry: false });
  const inTheWay = foldersOf(path).findLast((folder) => !statOf(folder)?.isDirectory());
  if (inTheWay) return !!statOf(inTheWay);
  if (!statOf(path)?.isDirectory()) return false;
  // A submodule is a folder too: one with a repository or, until it is fetched, an empty one.
  const names = readdirSync(join(top, prefix, path));
  return names.length > 0 ? !names.includes(".git") : !existsSync(join(top, ".gitmodules"));
}
