import { lstatSync } from "node:fs";
import type { Change } from "../../machines/events.js";
import type { ProductRules } from "./product.js";

/** The product files at one moment. */
export interface Snapshot {
  /** Equal for equal content, and what the other methods take. */
  tree: string;
  /** The commit that is checked out, if any. */
  head: string | null;
  /** Product files that differ from that commit. Always empty without Git. */
  uncommitted: string[];
}

/** The project's files, with Git or without. Paths are from the project root. */
export interface Checkout {
  readonly root: string;
  readonly rules: ProductRules;
  /** Looks at every file, which in a large project is the dearest thing that Maestro does. */
  snapshot(): Promise<Snapshot>;
  /** The last snapshot again, for when nothing has run since it was taken. */
  latest(): Promise<Snapshot>;
  /** Listens for writes, where that is cheaper than looking, until the result is called. */
  listen(): () => void;
  /** The paths written since the last snapshot. Null unless it listened all that time. */
  heard(): Promise<string[] | null>;
  /** The caller has just put these files back as they were, so its writes do not count. */
  overlook(paths: string[]): Promise<void>;
  changes(from: string, to: string): Promise<Change[]>;
  /** Writes the difference to `file`, in the form that `git apply` and `patch -p1` take. */
  savePatch(from: string, to: string, file: string): Promise<void>;
  /** The text with this id from a `Change`, or null where it is no longer kept. */
  content(id: string): Promise<string | null>;
  /** Those of `paths` that the project ignores and does not track. */
  ignored(paths: string[]): Promise<string[]>;
  /** Every product file of the latest snapshot with this name. */
  filesNamed(name: string): Promise<string[]>;
}

/** Changes whenever the file does, so that an unchanged one need not be read again. */
export function statKey(path: string): string {
  try {
    const { ino, size, mode, mtimeMs, ctimeMs } = lstatSync(path);
    return [ino, size, mode, mtimeMs, ctimeMs].join(":");
  } catch {
    return "absent";
  }
}

/** File times are coarse: a file written this recently could change again and keep its key. */
export const isSettled = (key: string): boolean =>
  key === "absent" || Date.now() - Number(key.split(":").at(-1)) > 20;
