import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { Refusal } from "../../machines/refusal.js";
import { CONFIG_FILES } from "./project.js";

/** A configuration as one self-contained text, so that what runs is exactly what was trusted. */
export interface ConfigSource {
  /** From the project root; null where there is none and the defaults apply. */
  file: string | null;
  /** JSON, or a JavaScript module with everything that it imports. */
  text: string;
  /** The hash of each file that went into it, by path from the project root. */
  inputs: Record<string, string | null>;
}

export function findConfigFile(root: string): string | null {
  const [file, other] = Object.values(CONFIG_FILES).filter((name) => existsSync(join(root, name)));
  if (other)
    throw new Refusal(
      "INVALID_CONFIG",
      `Both ${file} and ${other} exist.`,
      "Keep one, and delete the other.",
    );
  return file ?? null;
}

export function hashInput(root: string, path: string): string | null {
  const file = resolve(root, path);
  return existsSync(file) ? createHash("sha256").update(readFileSync(file)).digest("hex") : null;
}

/** The spec directory as a plain path from the root. It need not exist yet. */
export function checkedSpecDirectory(root: string, configured: string): string {
  const path = relative(root, realPathOf(resolve(root, configured)));
  const [top] = path.split("/");
  if (!isAbsolute(configured) && top && top !== ".." && top.toLowerCase() !== ".git") return path;
  throw new Refusal(
    "INVALID_CONFIG",
    `specDirectory: "${configured}" does not lead to a folder of its own below the project root.`,
    'Give a relative path, such as ".specs", with no symlink that leaves the project.',
  );
}

export const realPathOf = (path: string): string =>
  existsSync(path)
    ? realpathSync(path)
    : join(realPathOf(dirname(path)), relative(dirname(path), path));
