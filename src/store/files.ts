import { createHash } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  type Stats,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { refuseOverLimit } from "../../machines/limits.js";
import { Refusal } from "../../machines/refusal.js";
import { decodeText } from "../documents/text.js";

export const sha256 = (content: string | Uint8Array): string =>
  createHash("sha256").update(content).digest("hex");

const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof Error && "code" in error && codes.includes(String(error.code));

export function readBytes(path: string): Buffer | null {
  try {
    // Many files are looked for that are not there, and an exception costs ten times a look.
    return existsSync(path) ? readFileSync(path) : null;
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "EISDIR")) return null;
    throw error;
  }
}

/** A file that a person saved, or null where there is none. `name` is how messages call it. */
export function readText(path: string, name: string, limit: number): string | null {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return null;
  refuseOverLimit(name, stats.size, limit);
  const bytes = readBytes(path);
  return bytes && decodeText(bytes, name);
}

/** Differs after every save, even of the same bytes. */
export function signatureOf(path: string): string | null {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats ? signatureFrom(stats) : null;
}

export const signatureFrom = ({ ino, size, mtimeMs, ctimeMs }: Stats): string =>
  `${ino}:${size}:${mtimeMs}:${ctimeMs}`;

/** Readers see the old content or the new. A symlink at `path` is replaced, never followed. */
export function writeAtomically(
  path: string,
  content: string | Uint8Array,
  { durable = false } = {},
): void {
  withDraft(path, content, durable, (draft) => renameSync(draft, path));
  if (durable) syncFolder(dirname(path));
}

/** Never overwrites, not even a file that an editor is putting back at this very moment. */
export function createIfAbsent(path: string, content: string): void {
  if (signatureOf(path)) return;
  try {
    withDraft(path, content, false, (draft) => linkSync(draft, path));
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  }
}

function withDraft(
  path: string,
  content: string | Uint8Array,
  flush: boolean,
  publish: (draft: string) => void,
): void {
  const draft = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(draft, content, { flush });
    publish(draft);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** A new name in a folder survives a power cut only once the folder is synced. */
export function syncFolder(path: string): void {
  const fd = openSync(path, "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** `folder/path`, unless a symlinked folder on the way would lead a write somewhere else. */
export function pathWithin(folder: string, path: string): string {
  for (let parent = dirname(path); parent !== "."; parent = dirname(parent)) {
    if (lstatSync(join(folder, parent), { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new Refusal(
        "WRITE_FAILED",
        `${join(folder, parent)} is a symlink.`,
        "Replace it with a folder.",
      );
    }
  }
  return join(folder, path);
}
