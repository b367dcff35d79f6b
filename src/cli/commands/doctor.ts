import { roles } from "../../../machines/handoff.js";
import { Refusal } from "../../../machines/refusal.js";
import { evaluateConfig } from "../../config/load.js";
import type { Project } from "../../config/project.js";
import { agentSettings, type Config } from "../../config/schema.js";
import { findConfigFile } from "../../config/source.js";
import { readTrust, requireTrust } from "../../config/trust.js";
import { oneLine } from "../../documents/text.js";
import { Supervisor } from "../../process/supervisor.js";
import { AgentFailure } from "../../runners/port.js";
import { checkAgents } from "../../runners/runners.js";
import { openGit } from "../../workspace/open-checkout.js";
import { currentBranch, gitOperation } from "../../workspace/repository.js";
import { result, type Handler } from "../command.js";
import { paint } from "../terminal.js";

const AGENT_TIMEOUT_MS = 60_000;

interface Finding {
  name: string;
  state: "ok" | "warning" | "problem";
  /** With the mend, where one is needed. */
  message: string;
}

export const doctor: Handler = async ({ project }) => {
  const [configCheck, config] = await checkConfig(project);
  const agentChecks = config
    ? roles.filter((role) => config[role]).map((role) => checkAgent(project, config, role))
    : [];
  const checks = [await checkRepository(project), configCheck, ...(await Promise.all(agentChecks))];
  const isWell = checks.every(({ state }) => state !== "problem");
  const marks = {
    ok: paint.green("ok     "),
    warning: paint.yellow("warning"),
    problem: paint.red("problem"),
  };
  return result({
    json: { checks },
    text: (safe) =>
      safe.checks
        .map(({ name, state, message }) => `${marks[state]}  ${name.padEnd(10)}  ${message}`)
        .join("\n"),
    next: isWell
      ? 'Begin a spec with `maestro new "title"`.'
      : "Mend the problems, then run `maestro doctor` again.",
    exitCode: isWell ? 0 : 1,
  });
};

async function checkRepository(project: Project): Promise<Finding> {
  const name = "repository";
  const git = openGit(project, process.env);
  if (!git)
    return {
      name,
      state: "warning",
      message:
        "There is no Git repository, so nothing is committed and the simplifier is skipped. `git init` makes one.",
    };
  const busy = gitOperation(git.repository);
  if (busy) return { name, state: "problem", message: busy };
  const hasIdentity = await git.run(["var", "GIT_COMMITTER_IDENT"], { answers: [128] });
  if (!hasIdentity)
    return {
      name,
      state: "problem",
      message: "Git does not know who you are. Set user.name and user.email with `git config`.",
    };
  return {
    name,
    state: "ok",
    message: `Git, on ${currentBranch(git.repository) ?? "a detached HEAD"}`,
  };
}

async function checkConfig(project: Project): Promise<[Finding, Config?]> {
  const name = "config";
  try {
    const file = findConfigFile(project.root);
    const trust = readTrust(project);
    requireTrust(trust);
    const config = trust.source ? await evaluateConfig(project.root, trust.source) : undefined;
    return [{ name, state: "ok", message: `${file ?? "the defaults"}, trusted` }, config];
  } catch (error) {
    const { message, hint } = Refusal.from(error);
    return [{ name, state: "problem", message: `${message} ${hint}` }];
  }
}

async function checkAgent(
  { root }: Project,
  config: Config,
  role: (typeof roles)[number],
): Promise<Finding> {
  const settings = agentSettings(config, role);
  const host = {
    root,
    contextRoot: root,
    env: process.env,
    supervisor: new Supervisor(),
    signal: AbortSignal.timeout(AGENT_TIMEOUT_MS),
  };
  try {
    const notices = await checkAgents([settings], host);
    if (notices.length > 0)
      return { name: role, state: "warning", message: `${notices.join(". ")}.` };
    return {
      name: role,
      state: "ok",
      message: [settings.command?.join(" ") ?? settings.agent, settings.model]
        .filter(Boolean)
        .join(", "),
    };
  } catch (error) {
    if (!(error instanceof AgentFailure)) throw error;
    return {
      name: role,
      state: "problem",
      message: `${error.message} ${oneLine(error.output).slice(-200)}`.trim(),
    };
  }
}
