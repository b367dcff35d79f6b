import type { AcpAgent } from "../../config/schema.js";

/** What the protocol leaves open about one agent. */
export interface Profile {
  argv: [program: string, ...args: string[]];
  /** These two finish the sentences "Install it with …" and "Sign in with …". */
  install: string;
  login: string;
  /** The owner's own value of a variable wins. */
  env?: Record<string, string>;
  /** The session mode in which the agent edits, and asks for whatever else it needs. */
  mode?: string;
  /** For an agent that takes its model only as it starts. */
  startWithModel?: (model: string) => { args?: string[]; env?: Record<string, string> };
  /** The `_meta` of `session/new`. */
  meta?: Record<string, unknown>;
}

const npm = (name: string) => `\`npm install -g ${name}\``;

export const profiles: Record<AcpAgent, Profile> = {
  "claude-code": {
    argv: ["claude-agent-acp"],
    install: npm("@agentclientprotocol/claude-agent-acp"),
    login: "/login in `claude`, or set ANTHROPIC_API_KEY",
    mode: "default",
    // It retries a rejected key for three minutes, and says so only in these raw messages.
    meta: { claudeCode: { emitRawSDKMessages: [{ type: "system", subtype: "api_retry" }] } },
  },
  codex: {
    argv: ["codex-acp"],
    install: npm("@agentclientprotocol/codex-acp"),
    login: "`codex login`",
    mode: "workspace-write",
  },
  opencode: {
    argv: ["opencode", "acp"],
    install: npm("opencode-ai"),
    login: "`opencode auth login`",
  },
  gemini: {
    argv: ["gemini", "--acp"],
    install: npm("@google/gemini-cli"),
    login: "/auth in `gemini`, or set GEMINI_API_KEY",
    // It offers no MCP tools in a folder that it does not trust. The owner has trusted this one.
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
    startWithModel: (model) => ({ args: ["-m", model] }),
  },
  "qwen3-coder": {
    argv: ["qwen", "--acp"],
    install: npm("@qwen-code/qwen-code"),
    login: "/auth in `qwen`",
    mode: "default",
  },
  "copilot-cli": {
    argv: ["copilot", "--acp"],
    install: npm("@github/copilot"),
    login: "`copilot login`",
    startWithModel: (model) => ({ env: { COPILOT_MODEL: model } }),
  },
  omp: {
    argv: ["omp", "acp"],
    install: "Bun, as the makers of Oh My Pi describe",
    login: "/login in `omp`",
  },
  "factory-droid": {
    argv: ["droid", "exec", "--output-format", "acp-daemon"],
    install: "Factory's installer",
    login: "your Factory account in `droid`",
  },
  hermes: {
    argv: ["hermes", "acp"],
    install: "the installer of Hermes Agent",
    login: "your provider in `hermes`",
  },
};
