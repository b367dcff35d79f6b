import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../config/project.js";
import { writeAtomically } from "./files.js";

// An owner's assistant has a shell but no run, and its save looks like the owner's. So it leaves a
// mark while its commands run. The mark is named by its pid, and so ends with its process.

const folderOf = ({ stateDir }: Project) => join(stateDir, "assistants");

export function markAssistant(project: Project, isWorking: boolean): void {
  const path = join(folderOf(project), String(process.pid));
  if (isWorking) writeAtomically(path, "");
  else rmSync(path, { force: true });
}

export function isAssistantWorking(project: Project): boolean {
  const folder = folderOf(project);
  const pids = (existsSync(folder) ? readdirSync(folder) : []).map(Number).filter((pid) => pid > 0);
  // Another process could get a dead one's pid.
  const dead = pids.filter((pid) => !isAlive(pid));
  for (const pid of dead) rmSync(join(folder, String(pid)), { force: true });
  return pids.length > dead.length;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
