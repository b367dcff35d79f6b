import { ownerOnly } from "../../machines/refusal.js";
import { Client, ifServed } from "../client/client.js";
import type { Project } from "../config/project.js";
import type { Invocation } from "./command.js";
import { warn } from "./terminal.js";

export function refuseInsideRun(): void {
  if (process.env.MAESTRO_RUN_TOKEN) throw ownerOnly();
}

/** For what the owner must always be able to do, trusted or not. It starts the daemon. */
export async function anyDaemon({ root }: Project): Promise<Client> {
  refuseInsideRun();
  const { connect } = await import("../client/connect.js");
  return connect({ cwd: root, onNotice: warn });
}

/** For commands that change things. An owner at a terminal is asked about a changed config. */
export async function trustedDaemon({ project, interactive }: Invocation): Promise<Client> {
  refuseInsideRun();
  const { grantTrust, readTrust, requireTrust } = await import("../config/trust.js");
  const trust = readTrust(project);
  const ask = async () =>
    (await import("./prompts.js")).confirm(`${trust.distrust} Trust it, and let it run?`, false);
  if (trust.distrust && trust.source && interactive && (await ask())) await grantTrust(project);
  else requireTrust(trust);
  return anyDaemon(project);
}

/** Lets a daemon that is running see what this command did by itself. */
export async function refreshDaemon({ socket }: Project): Promise<void> {
  await ifServed(new Client(socket).call("refresh", {}));
}
