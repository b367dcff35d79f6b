import { spawn } from "node:child_process";
import type { Project } from "../../../config/project.js";
import { Supervisor } from "../../../process/supervisor.js";
import { MaestroCli } from "../../../runners/runmaestro/maestro-cli.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Hears each group start and end. Its input ends first only if this process dies. */
const WATCHDOG = 'g=0; while read -r n; do g=$n; done; [ "$g" -gt 0 ] && kill -s KILL -- "-$g"';

/**
 * Lends maestro-cli to a command. It runs in a process group of its own, and left alone it would
 * pay for a stalled task for ever, so it must end with this process however that ends.
 */
export async function withMaestroCli<Result>(
  { root }: Project,
  work: (cli: MaestroCli) => Promise<Result>,
): Promise<Result> {
  const interruption = new AbortController();
  const interrupt = () => interruption.abort();
  const supervisor = new Supervisor();
  const cli = new MaestroCli({ root, env: process.env, supervisor, signal: interruption.signal });

  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  watchdog.stdin.on("error", () => {});
  supervisor.onGroup = (group) => watchdog.stdin.write(`${group}\n`);
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(cli);
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    watchdog.kill("SIGKILL");
  }
}
