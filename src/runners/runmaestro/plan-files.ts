import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../../machines/refusal.js";
import { prepareStateDir, type Project } from "../../config/project.js";
import { someOf } from "../../documents/text.js";
import { createIfAbsent, writeAtomically } from "../../store/files.js";
import { saveAside } from "../../store/saved.js";
import type { Plan } from "./export.js";
import { FINISHED_NOTE, headingOf } from "./markup.js";
import { outlineOf, readDocumentIfAny } from "./outline.js";

export const PLAYBOOKS = ".maestro/playbooks";

/**
 * Writes a plan over its earlier export, all of it or none. Documents of that export which the plan
 * no longer has are taken away, or they would be run too. Returns where the old texts were saved.
 */
export function writePlan(project: Project, plan: Plan, folder: string, force: boolean): string[] {
  const texts = new Map(plan.documents.map(({ name, text }) => [name, text]));
  const isExport = (text: string) =>
    text.startsWith(headingOf(plan.slug, "")) && text.includes(FINISHED_NOTE);
  const replaced = numberedDocuments(folder).filter(({ name, text }) =>
    texts.has(name) ? text !== texts.get(name) : isExport(text),
  );

  const guarded = replaced.flatMap(({ name, text }) => {
    if (outlineOf(text).ticked > 0) return `${name} has ticked tasks`;
    return isExport(text) ? [] : `${name} is not from this plan`;
  });
  if (guarded.length > 0 && !force) {
    throw new Refusal(
      "WOULD_OVERWRITE",
      `Nothing was written to ${folder}: ${someOf(guarded)}.`,
      "Write somewhere else with --out, or start over with --force.",
    );
  }

  if (replaced.length > 0) prepareStateDir(project);
  const saved = replaced.map(({ name, text }) => saveAside(project, name, text));
  for (const [name, text] of texts) writeAtomically(join(folder, name), text);
  for (const { name } of replaced) if (!texts.has(name)) rmSync(join(folder, name));
  return saved;
}

/** Otherwise a spec's own plan would hold it with `dirty-tree`, and each tick change the product. */
export const keepOutOfProduct = (folder: string): void =>
  createIfAbsent(join(folder, ".gitignore"), "*\n");

function numberedDocuments(folder: string): { name: string; text: string }[] {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory())
    throw new Refusal("USAGE", `${folder} is not a folder.`, "Name another one with --out.");
  return (stats ? readdirSync(folder) : [])
    .filter((name) => /^\d+-.*\.md$/.test(name))
    .flatMap((name) => {
      const text = readDocumentIfAny(join(folder, name));
      return text === null ? [] : { name, text };
    });
}
