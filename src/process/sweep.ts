import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";

/**
 * The name of an environment variable that marks a process and all its descendants. Killing a
 * process group misses children that call `setsid`, as each of Pi's shell calls does. A mark is a
 * name and not a value, so that marks add up where Maestro runs inside Maestro.
 */
export const newMark = (): string => `MAESTRO_MARK_${randomBytes(8).toString("hex").toUpperCase()}`;

/** Kills every process that carries the mark, and those that they start meanwhile. */
export function sweep(mark: string): void {
  const killed = new Set<number>();
  for (;;) {
    const fresh = markedProcesses(mark).filter((pid) => pid !== process.pid && !killed.has(pid));
    if (fresh.length === 0) return;
    for (const pid of fresh) {
      killed.add(pid);
      killGroup(pid);
      signal(pid, "SIGKILL");
    }
  }
}

export const killGroup = (leader: number, name: NodeJS.Signals = "SIGKILL"): void =>
  signal(-leader, name);

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended already, or leads no group.
  }
}

function markedProcesses(mark: string): number[] {
  if (process.platform !== "linux") {
    const { stdout } = spawnSync("ps", ["-xEww", "-o", "pid=,command="], {
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    return stdout
      .split("\n")
      .filter((line) => line.includes(`${mark}=`))
      .map((line) => Number.parseInt(line, 10));
  }
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 0 && environmentOf(pid)?.includes(`${mark}=`));
}

function environmentOf(pid: number): Buffer | undefined {
  try {
    return readFileSync(`/proc/${pid}/environ`);
  } catch {
    return undefined; // It has ended, or is another user's.
  }
}
