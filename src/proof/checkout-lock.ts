import { spawn } from "node:child_process";
import { join } from "node:path";
import { packagePath } from "../config/installation.js";
import { prepareStateDir, type Project } from "../config/project.js";
import { acquireLock, type Lock } from "../process/lock.js";
import { Supervisor } from "../process/supervisor.js";
import { recoverBreakage } from "./recovery.js";

/** What the guardian needs to clean up after a dead process. */
export interface Ward {
  project: Project;
  mark: string;
  /** The run whose uncommitted work is then noted as its own. */
  work?: { specId: string; specDirectory: string };
}

/** The sole right to run agents and proofs in a checkout. */
export interface Tenancy {
  supervisor: Supervisor;
  release(): void;
}

/** A shell keeps the watch, since it starts at once. Its input ends only when this process dies. */
const VIGIL = 'while read group; do groups="$groups $group"; done; exec "$@" $groups';

function lockCheckout(project: Project): Lock | null {
  prepareStateDir(project);
  return acquireLock(join(project.stateDir, "checkout.lock"));
}

/**
 * Null where another process has the checkout. A guardian process shares the lock: if this one
 * dies, it kills the children and restores the files before anyone else can get in.
 */
export async function takeCheckout(project: Project, work?: Ward["work"]): Promise<Tenancy | null> {
  const lock = lockCheckout(project);
  if (!lock) return null;
  try {
    await recoverBreakage(project);
  } catch (error) {
    lock.release();
    throw error;
  }
  const supervisor = new Supervisor();
  const ward: Ward = { project, mark: supervisor.mark, work };
  const cleanUp = [process.execPath, packagePath("dist/guardian.js"), JSON.stringify(ward)];
  const guardian = spawn("/bin/sh", ["-c", VIGIL, "guardian", ...cleanUp], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore", lock.fd],
  });
  guardian.stdin?.on("error", () => {});
  supervisor.onGroup = (group) => guardian.stdin?.write(`${group}\n`);
  return {
    supervisor,
    release() {
      guardian.kill("SIGKILL");
      lock.release();
    },
  };
}

/** Undoes a breakage that nobody is looking after. Null where a live proof still has it. */
export async function restoreIfAbandoned(project: Project): Promise<string[] | null> {
  const lock = lockCheckout(project);
  try {
    return lock && (await recoverBreakage(project));
  } finally {
    lock?.release();
  }
}
