// A scripted model on loopback, and the real Pi set up to use nothing else.
import { join } from "node:path";
import { LLMock } from "@copilotkit/aimock";
import { onTestFinished } from "vitest";
import { REPOSITORY } from "./sandbox.js";

const PI = join(REPOSITORY, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");

export const onPi = (model, more = {}) => ({ agent: "pi", model: `mock/${model}`, ...more });

export const call = (name, input) => ({
  toolCalls: [{ name, arguments: JSON.stringify(input) }],
  usage: { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1100 },
});
export const say = (content) => ({ content });
export const handOff = (role, handoff) => call(`maestro_record_${role}_handoff`, handoff);
export const writeAll = (files) =>
  Object.entries(files).map(([path, content]) => call("write", { path, content }));

/**
 * Each model gives its answers in order, and its last one for ever. An answer may be a function
 * of the request. `requests` holds what each model was asked.
 */
export async function scriptModels(answers) {
  const requests = Object.fromEntries(Object.keys(answers).map((model) => [model, []]));
  const server = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 4096 });
  server.addFixture({
    match: { predicate: () => true },
    response(request) {
      const own = answers[request.model].flat();
      const answer = own[Math.min(requests[request.model].push(request), own.length) - 1];
      return typeof answer === "function" ? answer(request) : answer;
    },
  });
  const url = await server.start();
  onTestFinished(() => server.stop());
  return { url, requests };
}

/** Puts `pi` on the sandbox's PATH, with a dummy key, these models, and no network or telemetry. */
export function installPi(sandbox, { url, requests }, settings = {}) {
  const folder = join(sandbox.env.HOME, ".pi/agent");
  const cost = { input: 10, output: 50, cacheRead: 0, cacheWrite: 0 };
  const models = Object.keys(requests).map((id) => ({ id, reasoning: true, cost }));
  Object.assign(sandbox.env, { PI_CODING_AGENT_DIR: folder, PI_OFFLINE: "1", PI_TELEMETRY: "0" });
  sandbox.write({
    // Pi needs a newer Node than Maestro does.
    [join(sandbox.bin, "pi")]: `#!/bin/sh\nexec "${process.execPath}" "${PI}" "$@"\n`,
    [join(folder, "models.json")]: JSON.stringify({
      providers: {
        mock: { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: "dummy", models },
      },
    }),
    [join(folder, "settings.json")]: JSON.stringify({
      retry: { maxRetries: 1, baseDelayMs: 1 },
      ...settings,
    }),
  });
  return folder;
}

/** All that a request put before the model, as one text. */
export const textOf = (request) =>
  request.messages
    .map(({ content }) =>
      typeof content === "string" ? content : (content ?? []).map((part) => part.text).join("\n"),
    )
    .join("\n");
