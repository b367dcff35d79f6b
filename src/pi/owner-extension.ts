import { readFileSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { connect } from "../client/connect.js";
import { packagePath } from "../config/installation.js";
import { findProject } from "../config/project.js";
import { printable } from "../documents/text.js";
import { resolveEscalations, resolveFindings } from "./decision-tools.js";
import type { Libraries } from "./libraries.js";
import { Mode } from "./mode.js";
import { NEWS } from "./news.js";
import { asPiTool } from "./owner-tool.js";
import { preflight, type Check } from "./preflight.js";
import { roleTools } from "./run-tools.js";
import { createSpec, markSpecReady, status } from "./spec-tools.js";
import { registerRoles } from "./subagent-roles.js";
import { completeSubcommand, runSubcommand } from "./subcommands.js";

/** The entry in Pi's session that says whether the mode is on. */
const SWITCH = "maestro-mode";

const tools = [
  createSpec,
  markSpecReady,
  ...roleTools,
  resolveEscalations,
  resolveFindings,
  status,
];
const toolNames = tools.map(({ name }) => name);

/** The owner's side of Maestro in Pi. Pi calls this anew for each session, and after /reload. */
export function ownerExtension(pi: ExtensionAPI, libraries: Libraries): void {
  const session = new AbortController();
  let mode: Mode | undefined;
  let isSwitching = false;

  function offerTools(): void {
    const active = pi.getActiveTools();
    const others = active.filter((name) => !toolNames.includes(name));
    if (mode || others.length < active.length)
      pi.setActiveTools(mode ? [...others, ...toolNames] : others);
  }

  function enter(ctx: ExtensionContext): Mode {
    mode = new Mode(pi, ctx, libraries, findProject(ctx.cwd));
    offerTools();
    return mode;
  }

  async function switchOn(ctx: ExtensionContext): Promise<void> {
    const checks = await preflight(ctx, libraries, findProject(ctx.cwd), session.signal);
    if (session.signal.aborted) return;
    const problems = checks.filter(({ state }) => state === "problem");
    if (problems.length > 0) return tell(ctx, "Maestro mode stays off.", problems, "error");
    pi.appendEntry(SWITCH, true);
    tell(ctx, "Maestro mode is on. Say what you would like to change.", checks, "info");
    await enter(ctx).start();
  }

  function switchOff(ctx: ExtensionContext): void {
    mode?.end();
    mode = undefined;
    pi.appendEntry(SWITCH, false);
    offerTools();
    ctx.ui.notify("Maestro mode is off. A run under way goes on.");
  }

  pi.registerCommand("maestro", {
    description: "Switch Maestro mode on or off",
    getArgumentCompletions: completeSubcommand,
    async handler(args, ctx) {
      if (args.trim()) return runSubcommand(ctx, args, session.signal);
      if (isSwitching) return;
      if (mode) return switchOff(ctx);
      isSwitching = true;
      await switchOn(ctx).finally(() => (isSwitching = false));
    },
  });

  for (const tool of tools) pi.registerTool(asPiTool(tool, libraries, () => mode));

  pi.registerMessageRenderer(NEWS, ({ details }, { outputPad }, theme) => {
    const line = printable(`Maestro: ${String(details)}`);
    return new libraries.tui.Text(theme.fg("accent", line), outputPad, 0);
  });

  pi.on("session_start", async (_event, ctx) => {
    session.signal.addEventListener("abort", registerRoles(pi));
    if (!wasOn(ctx)) return offerTools();
    const resumed = enter(ctx);
    await connect({ cwd: ctx.cwd }).catch((error: unknown) => resumed.complain(error));
    await resumed.start();
  });
  // Pi goes back to the tools of that point in the conversation.
  pi.on("session_tree", offerTools);
  pi.on("session_shutdown", () => {
    mode?.end();
    session.abort();
  });

  pi.on("before_agent_start", ({ systemPromptOptions: { sections } }) => {
    if (mode) sections.maestro = readFileSync(packagePath("agents/maestro.md"), "utf8");
  });
  pi.on("tool_call", (event, { cwd }) => {
    const reason = mode?.guard.admit(event, cwd);
    return reason ? { block: true, reason } : undefined;
  });
  pi.on("tool_execution_end", ({ toolCallId }) => mode?.guard.release(toolCallId));
  // News is kept back during a turn.
  pi.on("agent_settled", () => void mode?.follower.refresh());
}

function wasOn({ sessionManager }: ExtensionContext): boolean {
  const last = sessionManager
    .getEntries()
    .findLast((entry) => entry.type === "custom" && entry.customType === SWITCH);
  return last?.type === "custom" && last.data === true;
}

function tell(ctx: ExtensionContext, news: string, checks: Check[], level: "info" | "error"): void {
  const lines = checks.map(({ name, message }) => `${name}: ${message}`);
  const text = printable([news, ...lines].join("\n"));
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else if (level === "error") process.stderr.write(`${text}\n`);
}
