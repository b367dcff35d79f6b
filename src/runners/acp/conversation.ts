import { PROTOCOL_VERSION, type McpServer } from "@agentclientprotocol/sdk/unstable";
import { version } from "../../config/installation.js";
import type { AcpAgent, AgentSettings } from "../../config/schema.js";
import { AgentFailure, type Host } from "../port.js";
import { applySettings, type Applied } from "./settings.js";
import { Connection } from "./connection.js";
import { credentialsFailure } from "./failures.js";
import { profiles } from "./profiles.js";

/** No model is asked while an agent starts, so one that takes longer than this is stuck. */
const START_SECONDS = 60;

export interface Conversation extends Applied {
  connection: Connection;
  sessionId: string;
  /** False where the agent cannot reach an MCP server over HTTP. */
  hasTool: boolean;
}

/** Starts the agent and brings it as far as its first prompt. If that fails, no process is left. */
export async function openConversation(
  agent: AcpAgent,
  settings: AgentSettings,
  host: Host,
  toolServer?: McpServer,
): Promise<Conversation> {
  host.signal.throwIfAborted();
  const { argv, meta } = profiles[agent];
  const connection = new Connection(agent, settings, host);
  const giveUp = () =>
    connection.fail(
      new AgentFailure(
        `${agent} did not answer while it was starting. Run \`${argv[0]}\` once by hand: it may be waiting for a sign-in or an update.`,
        connection.complaints(),
      ),
    );
  const timer = setTimeout(giveUp, START_SECONDS * 1000);
  host.signal.addEventListener("abort", giveUp);
  try {
    const { protocolVersion, agentCapabilities: can } = await connection.request("initialize", {
      protocolVersion: PROTOCOL_VERSION,
      clientInfo: { name: "maestro", version },
      clientCapabilities: { session: { notices: {} } },
    });
    if (protocolVersion !== PROTOCOL_VERSION) {
      throw new AgentFailure(
        `${agent} speaks version ${protocolVersion} of the Agent Client Protocol, and Maestro version ${PROTOCOL_VERSION}. Upgrade the older of the two.`,
      );
    }
    const auth = can?.auth?.status && (await connection.request("auth/status", {}));
    if (auth?.state === "unauthenticated") throw credentialsFailure(agent);

    const mcpServers = toolServer && can?.mcpCapabilities?.http ? [toolServer] : [];
    const session = await connection.request("session/new", {
      cwd: host.root,
      mcpServers,
      _meta: meta,
    });
    return {
      ...(await applySettings(connection, agent, settings, session)),
      connection,
      sessionId: session.sessionId,
      hasTool: mcpServers.length > 0,
    };
  } catch (error) {
    await connection.close();
    throw error;
  } finally {
    clearTimeout(timer);
    host.signal.removeEventListener("abort", giveUp);
  }
}
