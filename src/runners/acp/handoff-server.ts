import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { McpServer as ServerAddress } from "@agentclientprotocol/sdk/unstable";
import { createMcpHandler, McpServer, type McpHttpHandler } from "@modelcontextprotocol/server";
import * as z from "zod";
import { handoffSchemas, type Role } from "../../../machines/handoff.js";
import { Refusal } from "../../../machines/refusal.js";
import { Client } from "../../client/client.js";
import { version } from "../../config/installation.js";
import { handoffTool } from "../../protocol/endpoints.js";

/** Not `maestro`, which is what owners call `maestro mcp` in the same agents' settings. */
export const SERVER_NAME = "maestro-run";

const runSchema = z.object({
  MAESTRO_SPEC: z.string(),
  MAESTRO_SOCKET: z.string(),
  MAESTRO_RUN_TOKEN: z.string(),
});

export interface HandoffServer {
  address: ServerAddress;
  close(): Promise<void>;
}

/** Serves one run's handoff tool on a free port of loopback, to that run's token alone. */
export async function serveHandoff(role: Role, env: NodeJS.ProcessEnv): Promise<HandoffServer> {
  const run = runSchema.parse(env);
  const daemon = new Client(run.MAESTRO_SOCKET, run.MAESTRO_RUN_TOKEN);
  const mcp = createMcpHandler(() =>
    toolServer(role, (handoff) => daemon.call("handoff", { id: run.MAESTRO_SPEC, handoff })),
  );
  const bearer = `Bearer ${run.MAESTRO_RUN_TOKEN}`;
  const http = createServer((request, response) => {
    const [given, due] = [Buffer.from(request.headers.authorization ?? ""), Buffer.from(bearer)];
    if (given.length !== due.length || !timingSafeEqual(given, due)) response.writeHead(401).end();
    else relay(mcp, request, response).catch(() => response.destroy());
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  return {
    address: {
      type: "http",
      name: SERVER_NAME,
      url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`,
      headers: [{ name: "Authorization", value: bearer }],
    },
    async close() {
      http.close();
      http.closeAllConnections();
      await mcp.close();
    },
  };
}

function toolServer(role: Role, submit: (handoff: unknown) => Promise<unknown>): McpServer {
  const server = new McpServer({ name: SERVER_NAME, version });
  // The model sees the whole schema, but the daemon is the judge: its refusals name the mend.
  const inputSchema = {
    "~standard": {
      ...handoffSchemas[role]["~standard"],
      jsonSchema: handoffSchemas[role]["~standard"].jsonSchema,
      validate: (value: unknown) => ({ value }),
      types: undefined,
    },
  };
  server.registerTool(
    handoffTool(role),
    {
      description: `Submit the ${role}'s handoff. Call it after all edits, then end your turn. A refusal says what to mend, and costs nothing.`,
      inputSchema,
      // Claude Code otherwise hides the tool until the model searches for it.
      _meta: { "anthropic/alwaysLoad": true },
    },
    async (handoff: unknown) => {
      try {
        await submit(handoff);
        return { content: [{ type: "text", text: "Recorded. End your turn now." }] };
      } catch (error) {
        const { code, message, hint } = Refusal.from(error);
        return { isError: true, content: [{ type: "text", text: `${code}: ${message}\n${hint}` }] };
      }
    },
  );
  return server;
}

/** The SDK's own adapter for `node:http` has a dependency that asks for Node 22. */
async function relay(
  mcp: McpHttpHandler,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { method, headers, url } = request;
  const answer = await mcp.fetch(
    new Request(`http://127.0.0.1${url}`, {
      method,
      headers: Object.entries(headers).map(([name, value]) => [name, String(value)]),
      body: method === "POST" ? Readable.toWeb(request) : null,
      duplex: "half",
    }),
  );
  response.writeHead(answer.status, Object.fromEntries(answer.headers));
  await pipeline(answer.body ?? [], response);
}
