import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../machines/refusal.js";
import { packagePath, version } from "../config/installation.js";
import { findProject, prepareStateDir, type Project } from "../config/project.js";
import { Client, ifServed } from "./client.js";

const START_TIMEOUT_MS = 60_000;

export interface ConnectOptions {
  /** Any folder of the project; the current one by default. */
  cwd?: string;
  /** Hears when a daemon of another version is replaced, or has to be left running. */
  onNotice?: (message: string) => void;
}

/** A client of the project's daemon, which is started if need be. */
export async function connect({ cwd, onNotice }: ConnectOptions = {}): Promise<Client> {
  const project = findProject(cwd);
  const client = new Client(project.socket, process.env.MAESTRO_RUN_TOKEN);
  const daemon = await ifServed(client.call("daemon", {}));
  if (daemon?.version === version) return client;
  if (daemon?.busy) {
    onNotice?.(
      `The daemon is version ${daemon.version}, not ${version}. It is busy, so it was left running.`,
    );
    return client;
  }
  if (daemon) {
    await stopDaemon(client);
    onNotice?.(
      `Restarted the idle daemon: it was version ${daemon.version}, and this is ${version}.`,
    );
  }

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (Date.now() < deadline) {
    if (await launch(project, deadline)) return client;
    // A launch that lost the race for the lock leaves the winner to serve, or to finish stopping.
    for (let poll = 0; poll < 40; poll++) {
      if (await ifServed(client.call("daemon", {}))) return client;
      await sleep(25);
    }
  }
  throw failedToStart("It did not answer in time.");
}

/** Returns the pid of the daemon that was stopped, once it has let go of the socket; or null. */
export async function stopDaemon(client: Client): Promise<number | null> {
  const stopped = await ifServed(client.call("stop", {}));
  while (stopped && (await ifServed(client.call("daemon", {})))?.pid === stopped.pid)
    await sleep(10);
  return stopped?.pid ?? null;
}

export const daemonLogPath = ({ stateDir }: Project): string => join(stateDir, "daemon.log");

/** True once the new process serves. False where another one holds the lock, or time is up. */
async function launch(project: Project, deadline: number): Promise<boolean> {
  const { spawn } = await import("node:child_process");
  prepareStateDir(project);
  const log = openSync(daemonLogPath(project), "a", 0o600);
  const child = spawn(process.execPath, [packagePath("bin/daemon.cjs"), JSON.stringify(project)], {
    cwd: "/",
    detached: true,
    stdio: ["ignore", log, log, "ipc"],
  });
  closeSync(log);
  child.unref();
  // The first request needs it, and there is time now.
  void import("node:http");
  let timer: NodeJS.Timeout;
  return new Promise<boolean>((resolve, reject) => {
    timer = setTimeout(resolve, deadline - Date.now(), false);
    child.once("error", reject);
    child.once("exit", (code) =>
      code ? reject(failedToStart(`It exited ${code}.`)) : resolve(false),
    );
    child.once("message", ({ error }: { error?: ReturnType<Refusal["toJSON"]> }) =>
      error ? reject(new Refusal(error.code, error.message, error.hint)) : resolve(true),
    );
  }).finally(() => {
    clearTimeout(timer);
    if (child.connected) child.disconnect();
  });
}

const failedToStart = (why: string) =>
  new Refusal(
    "DAEMON_UNREACHABLE",
    `The daemon could not be started. ${why}`,
    "`maestro daemon logs` may say why.",
  );
