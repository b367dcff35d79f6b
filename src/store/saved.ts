import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { prepareStateDir, type Project } from "../config/project.js";
import { sha256, writeAtomically } from "./files.js";

/** Where Maestro keeps whatever it takes out of the checkout. Nothing there is ever deleted. */
export const savedPath = ({ stateDir }: Project, name: string): string =>
  join(stateDir, "saved", basename(name));

/** A path there that no earlier save has. */
export function freshSavedPath(project: Project, name: string): string {
  const path = savedPath(
    project,
    `${new Date().toISOString().replace(/\D/g, "")}-${basename(name).slice(-160)}`,
  );
  prepareStateDir(project);
  mkdirSync(join(path, ".."), { recursive: true });
  return path;
}

export function saveAside(project: Project, name: string, content: string | Uint8Array): string {
  const path = freshSavedPath(
    project,
    `${sha256(content).slice(0, 8)}-${basename(name).slice(-150)}`,
  );
  writeAtomically(path, content, { durable: true });
  return path;
}
