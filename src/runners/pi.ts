import { join } from "node:path";
import type { Usage } from "../../machines/events.js";
import { packagePath } from "../config/installation.js";
import { handoffTool } from "../protocol/endpoints.js";
import { instructionsPath } from "./instructions.js";
import { chooseModel, modelFailure, nameOf } from "./pi-models.js";
import { PiRpc, type PiMessage, type PiRecord } from "./pi-rpc.js";
import { AgentFailure, type RunContext, type Runner, type Session, type Turn } from "./port.js";

/** The user's extensions stay on, since one may supply the model's provider. */
const WITHOUT_USER_CONTEXT = [
  "--no-skills",
  "--no-prompt-templates",
  "--no-mcp",
  "--append-system-prompt",
  "",
];

export const piRunner: Runner = {
  async check(roles, host) {
    const pi = new PiRpc([...WITHOUT_USER_CONTEXT, "--no-session"], host);
    try {
      const choices = await Promise.all(roles.map((settings) => chooseModel(pi, settings)));
      return choices.flatMap(({ notices }) => notices);
    } finally {
      await pi.close();
    }
  },

  async open(context) {
    const { role, thinking = role === "builder" ? "max" : "high" } = context.settings;
    const flags = {
      "--extension": packagePath("dist/pi-role.js"),
      "--system-prompt": instructionsPath(role),
      "--tools": `read,bash,edit,write,${handoffTool(role)}`,
      "--session": join(context.folder, "transcript.jsonl"),
    };
    const env = { ...context.env, MAESTRO_CONTEXT_ROOT: context.contextRoot };
    const pi = new PiRpc([...WITHOUT_USER_CONTEXT, ...Object.entries(flags).flat()], {
      ...context,
      env,
    });
    try {
      const { model, notices } = await chooseModel(pi, context.settings);
      await pi.call("set_model", { provider: model.provider, modelId: model.id });
      await pi.call("set_thinking_level", { level: thinking });
      // Pi lowers a level that the model lacks, and does not say so.
      const { thinkingLevel, messageCount } = await pi.call("get_state");
      if (thinkingLevel !== thinking)
        notices.push(`Thinking is ${thinkingLevel}, since the model has no level ${thinking}`);
      return new PiSession(pi, context, nameOf(model), notices, messageCount > 0);
    } catch (error) {
      await pi.close();
      throw error;
    }
  },
};

class PiSession implements Session {
  readonly model: string;
  readonly notices: string[];
  readonly #pi: PiRpc;
  readonly #context: RunContext;
  readonly #isResumed: boolean;
  #isBriefed = false;
  #lastMessage: PiMessage | undefined;
  #usage: Usage = { tokens: 0, cost: 0 };

  constructor(
    pi: PiRpc,
    context: RunContext,
    model: string,
    notices: string[],
    isResumed: boolean,
  ) {
    this.model = model;
    this.notices = notices;
    this.#pi = pi;
    this.#context = context;
    this.#isResumed = isResumed;
    pi.onRecord = (record) => this.#observe(record);
  }

  async turn({ brief, feedback, signal }: Turn): Promise<void> {
    const { role } = this.#context.settings;
    const finish = `Finish by calling the tool ${handoffTool(role)}.`;
    const interrupted =
      "You were interrupted. Look at the files as they are now, and carry on. Here is your brief again.";
    const message = this.#isBriefed
      ? [feedback, finish]
      : [...(this.#isResumed ? [interrupted] : []), brief, finish];
    this.#isBriefed = true;

    const stop = () => void this.close();
    signal.addEventListener("abort", stop);
    try {
      await this.#prompt(message.join("\n\n"));
      if (!this.#context.hasHandoff())
        await this.#prompt(
          `No handoff is recorded, and without one your work does not count. ${finish}`,
        );
      if (!this.#context.hasHandoff()) {
        throw new AgentFailure(
          `The ${role} ended its turn with no handoff, even after a reminder.`,
          textOf(this.#lastMessage),
        );
      }
    } finally {
      signal.removeEventListener("abort", stop);
    }
  }

  close(): Promise<void> {
    return this.#pi.close();
  }

  async #prompt(message: string): Promise<void> {
    this.#lastMessage = undefined;
    await Promise.all([
      this.#pi.next(({ type }) => type === "agent_settled"),
      this.#pi.call("prompt", { message }).then(({ disposition }) => {
        if (disposition === "handled")
          throw new AgentFailure(
            "One of your Pi extensions took the prompt, so the model never saw it.",
          );
      }),
    ]);
    const { tokens, cost } = await this.#pi.call("get_session_stats");
    this.#count({ tokens: tokens.total, cost });
    this.#refuseModelError();
  }

  #refuseModelError(): void {
    const { stopReason, errorMessage = "" } = this.#lastMessage ?? {};
    if (stopReason === "error") throw modelFailure(this.model, errorMessage);
  }

  #observe(record: PiRecord): void {
    if (record.type === "tool_execution_start") {
      this.#context.onActivity(
        `${record.toolName} ${record.args?.command ?? record.args?.path ?? ""}`,
      );
    } else if (record.type === "auto_retry_start") {
      this.#context.onActivity(`retrying after: ${record.errorMessage}`);
    } else if (record.type === "message_end" && record.message.role === "assistant") {
      const { usage } = (this.#lastMessage = record.message);
      if (usage)
        this.#count({
          tokens: this.#usage.tokens + usage.totalTokens,
          cost: this.#usage.cost + usage.cost.total,
        });
      this.#context.onActivity(textOf(record.message));
    }
  }

  #count(usage: Usage): void {
    this.#usage = usage;
    this.#context.onUsage(usage);
  }
}

const textOf = (message: PiMessage | undefined): string =>
  typeof message?.content === "string"
    ? message.content
    : (message?.content ?? []).map(({ text }) => text ?? "").join("");
