import { readFileSync } from "node:fs";
import type { StopReason } from "@agentclientprotocol/sdk/unstable";
import type { AcpAgent } from "../../config/schema.js";
import { handoffTool } from "../../protocol/endpoints.js";
import { instructionsPath } from "../instructions.js";
import { AgentFailure, type RunContext, type Session, type Turn } from "../port.js";
import { openConversation, type Conversation } from "./conversation.js";
import { credentialsFailure } from "./failures.js";
import { SERVER_NAME, serveHandoff, type HandoffServer } from "./handoff-server.js";
import { Transcript } from "./transcript.js";

/** How long a cancelled agent may take to stop its tools and report its usage. */
const CANCEL_MS = 2000;

const endings: Record<StopReason, string> = {
  end_turn: "ended its turn",
  max_tokens: "reached its model's token limit",
  max_turn_requests: "reached its agent's limit of requests",
  refusal: "was refused by its model, and stopped",
  cancelled: "cancelled its own turn",
};

export async function openSession(agent: AcpAgent, context: RunContext): Promise<Session> {
  const { settings, env } = context;
  const transcript = new Transcript(context);
  const server = await serveHandoff(settings.role, env);
  try {
    const conversation = await openConversation(agent, settings, context, server.address);
    return new AcpSession(agent, context, conversation, server, transcript);
  } catch (error) {
    await server.close();
    throw error;
  }
}

class AcpSession implements Session {
  readonly model: string | null;
  readonly notices: string[];
  readonly #agent: AcpAgent;
  readonly #context: RunContext;
  readonly #conversation: Conversation;
  readonly #server: HandoffServer;
  readonly #transcript: Transcript;
  #isBriefed = false;

  constructor(
    agent: AcpAgent,
    context: RunContext,
    conversation: Conversation,
    server: HandoffServer,
    transcript: Transcript,
  ) {
    this.model = conversation.model;
    this.notices = conversation.notices;
    this.#agent = agent;
    this.#context = context;
    this.#conversation = conversation;
    this.#server = server;
    this.#transcript = transcript;
    conversation.connection.onRetry = (cause) => context.onActivity(`retrying after: ${cause}`);
  }

  async turn({ brief, feedback, signal }: Turn): Promise<void> {
    const { connection, sessionId } = this.#conversation;
    const isOver = () => this.#context.hasHandoff() || signal.aborted;
    const message = this.#isBriefed ? feedback : this.#opening(brief);
    this.#isBriefed = true;
    connection.onUpdate = (update) => this.#transcript.observe(update);

    let force: NodeJS.Timeout | undefined;
    const cancel = () => {
      connection.cancel(sessionId);
      force = setTimeout(() => void connection.close(), CANCEL_MS);
    };
    signal.throwIfAborted();
    signal.addEventListener("abort", cancel);
    try {
      await this.#prompt(message);
      if (isOver()) return;
      const reason = await this.#prompt(
        "No handoff is recorded, and without one your work does not count.",
      );
      if (isOver()) return;
      throw new AgentFailure(
        `The ${this.#context.settings.role} ${endings[reason] ?? endings.end_turn} with no handoff, even after a reminder.`,
        this.#transcript.lastWords,
      );
    } finally {
      signal.removeEventListener("abort", cancel);
      clearTimeout(force);
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#conversation.connection.close(), this.#server.close()]);
  }

  /** Few agents take a system prompt, so the role's instructions lead the first message. */
  #opening(brief: string): string {
    return [
      readFileSync(instructionsPath(this.#context.settings.role), "utf8").trim(),
      this.#transcript.isContinued &&
        "This run was interrupted, and you are taking it over. Look at the files as they are now, and carry on.",
      brief.trim(),
    ]
      .filter(Boolean)
      .join("\n\n");
  }

  async #prompt(message: string): Promise<StopReason> {
    const { connection, sessionId, hasTool } = this.#conversation;
    const transcript = this.#transcript;
    const finish = hasTool
      ? `Finish by calling the tool ${handoffTool(this.#context.settings.role)} of the MCP server ${SERVER_NAME}. Only if you cannot reach that tool, pipe the same JSON to \`maestro handoff -\`.`
      : "Finish by piping the handoff JSON to `maestro handoff -`.";
    const text = `${message}\n\n${finish}`;

    transcript.prompted(text);
    const response = await connection.request("session/prompt", {
      sessionId,
      prompt: [{ type: "text", text }],
    });
    transcript.answered(response);
    // Copilot tells of a rejected key as if the model had said it, and ends its turn as usual.
    if (!transcript.hasUsedTools && /\b(HTTP|error|status)\W+40[13]\b/i.test(transcript.lastWords))
      throw credentialsFailure(this.#agent, transcript.lastWords);
    return response.stopReason;
  }
}
