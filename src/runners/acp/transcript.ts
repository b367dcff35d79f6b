import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { PromptResponse, SessionUpdate } from "@agentclientprotocol/sdk/unstable";
import type { Usage } from "../../../machines/events.js";
import { readBytes, writeAtomically } from "../../store/files.js";
import type { RunContext } from "../port.js";

/** Follows one conversation: keeps it in the run's folder, and reports its activity and usage. */
export class Transcript {
  /** Whether an earlier process has worked on this run. */
  readonly isContinued: boolean;
  /** The agent's last message to the current prompt, and whether it has called any tool since. */
  lastWords = "";
  hasUsedTools = false;

  readonly #context: RunContext;
  readonly #path: string;
  readonly #usagePath: string;
  readonly #earlier: Usage;
  readonly #own: Usage = { tokens: 0, cost: 0 };
  #speech = "";
  #lastTitle = "";

  constructor(context: RunContext) {
    this.#context = context;
    this.#path = join(context.folder, "transcript.jsonl");
    this.#usagePath = join(context.folder, "usage.json");
    this.isContinued = existsSync(this.#path);
    this.#earlier = JSON.parse(readBytes(this.#usagePath)?.toString() || JSON.stringify(this.#own));
  }

  prompted(prompt: string): void {
    this.lastWords = "";
    this.hasUsedTools = false;
    this.#keep({ prompt });
  }

  observe(update: SessionUpdate): void {
    // Some agents repeat all of a command's output so far with each new line of it.
    const isPartial = "status" in update && update.status === "in_progress";
    this.#keep(isPartial ? { ...update, content: undefined, rawOutput: undefined } : update);
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      this.#speech += update.content.text;
    } else if (
      update.sessionUpdate === "tool_call" ||
      update.sessionUpdate === "tool_call_update"
    ) {
      this.hasUsedTools = true;
      this.#endSpeech();
      // A call's telling title often comes with an update, and is then repeated.
      const isNews = update.sessionUpdate === "tool_call" || update.title !== this.#lastTitle;
      if (update.title && isNews) this.#context.onActivity((this.#lastTitle = update.title));
    } else if (update.sessionUpdate === "notice") {
      this.#context.onActivity(update.title);
    } else if (update.sessionUpdate === "usage_update" && update.cost?.currency === "USD") {
      // The cost is that of the whole conversation, and `used` is only the size of its context.
      this.#own.cost = update.cost.amount;
      this.#report();
    }
  }

  /** Agents count tokens for each prompt, though the protocol says for the whole conversation. */
  answered(response: PromptResponse): void {
    this.#keep(response);
    this.#endSpeech();
    if (!response.usage) return;
    this.#own.tokens += response.usage.totalTokens;
    this.#report();
  }

  /** A message is announced whole, since a secret cut in two would escape its mask. */
  #endSpeech(): void {
    if (this.#speech.trim()) this.#context.onActivity((this.lastWords = this.#speech));
    this.#speech = "";
  }

  #report(): void {
    const usage = {
      tokens: this.#earlier.tokens + this.#own.tokens,
      cost: this.#earlier.cost + this.#own.cost,
    };
    this.#context.onUsage(usage);
    writeAtomically(this.#usagePath, JSON.stringify(usage));
  }

  #keep(entry: object): void {
    appendFileSync(this.#path, `${JSON.stringify(entry)}\n`);
  }
}
