import { appendFileSync, existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Usage } from "../../../machines/events.js";
import { Refusal } from "../../../machines/refusal.js";
import type { AgentSettings } from "../../config/schema.js";
import { someOf } from "../../documents/text.js";
import { AgentFailure, type Host, type RunContext, type Runner, type Turn } from "../port.js";
import { Dispatcher, type Stop } from "./dispatcher.js";
import { agentArguments, runDocument } from "./document-run.js";
import { listAgents } from "./library.js";
import { MaestroCli } from "./maestro-cli.js";
import { exportTurn, removeLauncher } from "./turn-files.js";

const endings: Record<Stop["kind"], string> = {
  halted: "halted",
  stalled: "stalled",
  gated: "stopped at an approval marker",
  failed: "failed",
  interrupted: "was stopped",
};

/** One of RunMaestro's agents in a role. Each attempt is one document with one task. */
export const runMaestroRunner: Runner = {
  async check(roles, host) {
    for (const settings of roles) await asAgentFailure(prepare(settings, host));
  },
  async open(context) {
    const agentArgs = await asAgentFailure(prepare(context.settings, context));
    const usage = { tokens: 0, cost: 0 };
    return {
      model: context.settings.model ?? null,
      notices: [],
      turn: (turn) => asAgentFailure(takeTurn(context, turn, agentArgs, usage)),
      close: async () => {},
    };
  },
};

/** Returns the arguments of `run-doc`, if the build can do the run and the agent works here. */
async function prepare(settings: AgentSettings, host: Host): Promise<string[]> {
  const { role, agentId = "", model, thinking } = settings;
  const cli = new MaestroCli(host);
  const agents = await listAgents(cli);
  const agent = agents.find(({ id }) => id === agentId);
  const mend = `Set ${role}.agentId to the id of an agent for this folder. \`maestro runmaestro init\` makes one.`;
  if (!agent) {
    const known = someOf(agents.map(({ id, name }) => `${id} (${name})`)) || "none";
    throw new AgentFailure(`RunMaestro has no agent "${agentId}". It has: ${known}. ${mend}`);
  }
  // A config is shared by a repository's worktrees, and the agent would build in the wrong one.
  if (!existsSync(agent.cwd) || realpathSync(agent.cwd) !== host.root)
    throw new AgentFailure(
      `RunMaestro's agent ${agent.name} works in ${agent.cwd}, and not in this project. ${mend}`,
    );
  return agentArguments(cli, { agent: agentId, model, effort: thinking });
}

async function takeTurn(
  context: RunContext,
  turn: Turn,
  agentArgs: string[],
  usage: Usage,
): Promise<void> {
  const transcript = join(context.folder, "transcript.log");
  const dispatcher = new Dispatcher(new MaestroCli({ ...context, signal: turn.signal }), {
    onProgress: (line) => context.onActivity(line),
    onExit: ({ code, stdout, stderr }) =>
      appendFileSync(transcript, `--- attempt ${turn.attempt}, exit ${code}\n${stdout}${stderr}`),
  });
  let stop;
  try {
    const document = exportTurn(context, turn);
    stop = await runDocument(dispatcher, document, {
      agentArgs,
      isDone: () => context.hasHandoff(),
    });
  } finally {
    removeLauncher(context);
    usage.tokens += dispatcher.totals.tokens;
    usage.cost += dispatcher.totals.cost;
    if (usage.tokens + usage.cost > 0) context.onUsage({ ...usage });
  }
  if (context.hasHandoff() || turn.signal.aborted) return;
  throw new AgentFailure(
    `The ${context.settings.role}'s run in RunMaestro ${stop ? endings[stop.kind] : "ended"} with no handoff.`,
    [stop?.reason, stop?.hint].filter(Boolean).join(" "),
  );
}

async function asAgentFailure<Result>(work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    throw error instanceof Refusal ? new AgentFailure(`${error.message} ${error.hint}`) : error;
  }
}
