import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { Refusal } from "../../../machines/refusal.js";
import { outlineOf, readDocument } from "./outline.js";

const byNumber = new Intl.Collator("en", { numeric: true }).compare;

/**
 * The documents that these names stand for, each looked for in `folders`. A folder stands for its
 * documents in order. All are read now, so that a wrong name is found before any work is paid for.
 */
export function findDocuments(names: string[], folders: string[]): string[] {
  const paths = names.flatMap((name) => {
    const candidates = folders.flatMap((folder) => [
      resolve(folder, name),
      resolve(folder, `${name}.md`),
    ]);
    const found = candidates.find((path) => kindOf(path)) ?? candidates[0] ?? name;
    return kindOf(found) === "folder" ? documentsIn(found) : found;
  });
  const tasks = paths.map((path) => {
    const { open, ticked } = outlineOf(readDocument(path));
    if (!path.endsWith(".md"))
      throw new Refusal("USAGE", `${path} is not a .md file.`, "RunMaestro runs no other kind.");
    return open + ticked;
  });
  if (tasks.some(Boolean)) return [...new Set(paths)];
  throw new Refusal(
    "NOT_FOUND",
    `There is no task in ${names.join(", ") || "the playbook"}.`,
    'A task is a line that begins with "- [ ]".',
  );
}

function kindOf(path: string): "folder" | "file" | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && (stats.isDirectory() ? "folder" : "file");
}

const documentsIn = (folder: string) =>
  readdirSync(folder)
    .filter((name) => /^[^.].*\.md$/.test(name))
    .toSorted(byNumber)
    .map((name) => join(folder, name));
