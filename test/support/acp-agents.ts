// The real ACP agents from .tools/, each set up with a dummy key and one scripted model on loopback,
// and with its telemetry, update checks and model catalogue off.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { call } from "./model.js";
import { REPOSITORY } from "./sandbox.js";

/** Qwen Code has the settings of Gemini CLI. */
const quietGemini = (selectedType) => ({
  security: { auth: { selectedType } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
});

/** Codex calls an MCP tool by its name and a namespace, which the mock has no field for. */
async function addingNamespaces(url) {
  async function forward(request, response) {
    const body = Buffer.concat(await request.toArray());
    const answer = await fetch(url + request.url, { method: "POST", body });
    response
      .writeHead(answer.status, { "content-type": answer.headers.get("content-type") })
      .end(
        (await answer.text()).replaceAll(
          '"name":"maestro_record',
          '"namespace":"mcp__maestro_run",$&',
        ),
      );
  }
  const relay = createServer((request, response) => {
    forward(request, response).catch(() => response.destroy());
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => relay.close().closeAllConnections());
  return `http://127.0.0.1:${relay.address().port}`;
}

/** Most agents list an MCP tool with a prefix of their own. */
const listedTool = (name, input, { tools }) =>
  call(tools.find((tool) => tool.function.name.endsWith(name)).function.name, input);

const agents = {
  opencode: {
    program: "opencode",
    model: "mock/builder",
    setUp: (url) => ({
      env: {
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
        OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
        OPENCODE_DISABLE_SHARE: "1",
        npm_config_offline: "true",
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          enabled_providers: ["mock"],
          model: "mock/other",
          small_model: "mock/other",
          permission: { bash: "ask" },
          provider: {
            mock: {
              npm: "@ai-sdk/openai-compatible",
              options: { baseURL: `${url}/v1`, apiKey: "dummy" },
              models: { other: {}, builder: { cost: { input: 10, output: 50 } } },
            },
          },
        }),
      },
    }),
    shell: (command) => call("bash", { command, description: "Work" }),
  },
  "claude-code": {
    program: "claude-agent-acp",
    model: "builder",
    setUp: (url) => ({
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: "dummy",
        ANTHROPIC_CUSTOM_MODEL_OPTION: "builder",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        DISABLE_TELEMETRY: "1",
        DISABLE_ERROR_REPORTING: "1",
        DISABLE_AUTOUPDATER: "1",
      },
    }),
    shell: (command) => call("Bash", { command }),
  },
  codex: {
    program: "codex-acp",
    model: "builder",
    setUp: async (url) => ({
      env: { MOCK_API_KEY: "dummy", NO_BROWSER: "1" },
      files: {
        ".codex/config.toml": `model = "builder"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false, remote_models = false }
[model_providers.mock]
name = "mock"
base_url = "${await addingNamespaces(url)}/v1"
env_key = "MOCK_API_KEY"
`,
      },
    }),
    shell: (cmd) => call("exec_command", { cmd }),
    mcpTool: call,
  },
  gemini: {
    program: "gemini",
    model: "builder",
    setUp: (url) => ({
      env: { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: url },
      files: { ".gemini/settings.json": JSON.stringify(quietGemini("gemini-api-key")) },
    }),
    shell: (command) => call("run_shell_command", { command }),
  },
  "qwen3-coder": {
    program: "qwen",
    setUp: (url) => ({
      env: { OPENAI_API_KEY: "dummy", OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: "builder" },
      files: {
        ".qwen/settings.json": JSON.stringify({
          ...quietGemini("openai"),
          // Its memory would take answers from the script.
          memory: {
            enableManagedAutoMemory: false,
            enableManagedAutoDream: false,
            enableAutoSkill: false,
          },
          ui: { enableFollowupSuggestions: false },
        }),
      },
    }),
    shell: (command) => call("run_shell_command", { command, is_background: false }),
    // It reaches MCP tools through one of its own.
    mcpTool: (name, input) =>
      call("tool_call", { name: `mcp__maestro-run__${name}`, arguments: input }),
  },
  "copilot-cli": {
    program: "copilot",
    model: "builder",
    setUp: (url) => ({
      env: {
        COPILOT_OFFLINE: "true",
        COPILOT_AUTO_UPDATE: "false",
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: "dummy",
      },
    }),
    shell: (command) => call("bash", { command, description: "Work" }),
  },
};

export const realAgent = (name) => ({ mcpTool: listedTool, ...agents[name] });

/** Puts the agent on the sandbox's PATH. */
export async function installAgent(sandbox, name, { url }) {
  const { program, setUp } = agents[name];
  const { env, files = {} } = await setUp(url);
  const path = join(REPOSITORY, ".tools", name, "bin", program);
  // Most of them need a newer Node than Maestro does.
  const node = name === "opencode" ? "" : `"${process.execPath}" `;
  Object.assign(sandbox.env, env);
  sandbox.write({ [join(sandbox.bin, program)]: `#!/bin/sh\nexec ${node}"${path}" "$@"\n` });
  sandbox.at(sandbox.env.HOME).write(files);
}
