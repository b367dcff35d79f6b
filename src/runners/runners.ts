import { once } from "node:events";
import type { AgentSettings } from "../config/schema.js";
import { acpRunners } from "./acp/runner.js";
import { commandRunner } from "./command.js";
import { piRunner } from "./pi.js";
import type { Host, Runner } from "./port.js";

/** Nothing is started: a person, or an agent that they drive, ends the turn with a handoff. */
const externalRunner: Runner = {
  check: async () => {},
  open: async () => ({
    model: null,
    notices: [],
    async turn({ handedOff, signal }) {
      if (!signal.aborted) await Promise.race([handedOff, once(signal, "abort")]);
    },
    close: async () => {},
  }),
};

const runMaestro = async () => (await import("./runmaestro/runner.js")).runMaestroRunner;

export const runners: Record<AgentSettings["agent"], Runner> = {
  pi: piRunner,
  command: commandRunner,
  external: externalRunner,
  runmaestro: {
    check: async (roles, host) => (await runMaestro()).check(roles, host),
    open: async (context) => (await runMaestro()).open(context),
  },
  ...acpRunners,
};

export async function checkAgents(roles: AgentSettings[], host: Host): Promise<string[]> {
  const notices: string[] = [];
  for (const kind of new Set(roles.map(({ agent }) => agent))) {
    notices.push(
      ...((await runners[kind].check(
        roles.filter(({ agent }) => agent === kind),
        host,
      )) ?? []),
    );
  }
  return notices;
}
