import which from "which";

/** RunMaestro's agent types, with the program that each one starts. */
const PROGRAMS = {
  "claude-code": "claude",
  codex: "codex",
  opencode: "opencode",
  "copilot-cli": "copilot",
  "factory-droid": "droid",
  hermes: "hermes",
  pi: "pi",
  "qwen3-coder": "qwen",
  omp: "omp",
};

export const installedProviders = (env: NodeJS.ProcessEnv): string[] =>
  Object.entries(PROGRAMS)
    .filter(([, program]) => which.sync(program, { nothrow: true, path: env.PATH }))
    .map(([type]) => type);
