// A stand-in for an ACP agent, for the turns that no real one takes on request. It follows
// $SANDBOX/acp.json, and notes what it is told in $SANDBOX/acp.jsonl.
import { execSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { agent, ndJsonStream, RequestError } from "@agentclientprotocol/sdk/unstable";

const { SANDBOX } = process.env;
const notes = `${SANDBOX}/acp.jsonl`;
const note = (entry) => appendFileSync(notes, `${JSON.stringify(entry)}\n`);
const script = JSON.parse(readFileSync(`${SANDBOX}/acp.json`, "utf8"));
const { http = true, session = {}, turns = [{}] } = script;
note({ argv: process.argv.slice(2), env: process.env });

let server;
let onCancel = () => {};

async function handOff(handoff) {
  if (!server) return execSync("maestro handoff -", { input: JSON.stringify(handoff) });
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const headers = server.headers.map(({ name, value }) => [name, value]);
  const client = new Client({ name: "stand-in", version: "1" });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } }),
  );
  const { tools } = await client.listTools();
  note({ tools, answer: await client.callTool({ name: tools[0].name, arguments: handoff }) });
  return client.close();
}

async function play({ params: { sessionId, prompt }, client }) {
  const played = readFileSync(notes, "utf8").match(/^\{"prompt"/gm)?.length ?? 0;
  const turn = turns[Math.min(played, turns.length - 1)];
  note({ prompt: prompt[0].text });
  const cancelled = new Promise((resolve) => (onCancel = resolve));

  for (const update of turn.updates ?? [])
    await client.notify("session/update", { sessionId, update });
  for (const kinds of turn.permissions ?? []) {
    const options = kinds.map((kind) => ({ kind, name: kind, optionId: `${kind}-id` }));
    const request = { sessionId, toolCall: { toolCallId: "1" }, options };
    note(await client.request("session/request_permission", request));
  }
  if (turn.run) execSync(turn.run);
  if (turn.handoff) await handOff(turn.handoff);
  if (turn.exit) process.exit(turn.exit);
  if (turn.error) throw new RequestError(turn.error.code, turn.error.message);
  if (turn.untilCancelled) await cancelled;
  return { stopReason: "end_turn", ...turn.response };
}

agent({ name: "stand-in" })
  .onRequest("initialize", () => ({
    protocolVersion: script.protocolVersion ?? 1,
    agentCapabilities: { mcpCapabilities: { http }, auth: script.auth && { status: {} } },
  }))
  .onRequest("auth/status", () => ({ state: script.auth }))
  .onRequest("session/new", ({ params }) => {
    if (script.needsLogin) throw RequestError.authRequired();
    [server] = params.mcpServers;
    note({ server });
    return { sessionId: "one", ...session };
  })
  .onRequest("session/set_mode", ({ params }) => note({ set: params.modeId }))
  .onRequest("session/set_config_option", ({ params }) => {
    note({ set: params.value });
    return { configOptions: session.configOptions };
  })
  .onRequest("session/prompt", play)
  .onNotification("session/cancel", () => onCancel(note({ cancelled: true })))
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
