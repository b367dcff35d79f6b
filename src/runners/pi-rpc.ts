import which from "which";
import { OutputBuffer } from "../process/output-buffer.js";
import type { Child } from "../process/supervisor.js";
import { AgentFailure, type Host } from "./port.js";

export interface PiModel {
  provider: string;
  id: string;
}

export interface PiMessage {
  role: string;
  content: string | { type: string; text?: string }[];
  stopReason?: string;
  errorMessage?: string;
  usage?: { totalTokens: number; cost: { total: number } };
}

/** The part of Pi's RPC protocol that Maestro reads. */
export type PiRecord =
  | { type: "response"; id?: string; success: boolean; data?: unknown; error?: string }
  | { type: "extension_ui_request"; id: string }
  | { type: "message_end"; message: PiMessage }
  | { type: "tool_execution_start"; toolName: string; args?: { command?: string; path?: string } }
  | { type: "auto_retry_start"; errorMessage?: string }
  | { type: "agent_settled" };

interface Answers {
  get_state: { model?: PiModel; thinkingLevel: string; messageCount: number };
  get_available_models: { models: PiModel[] };
  get_session_stats: { tokens: { total: number }; cost: number };
  set_model: unknown;
  set_thinking_level: unknown;
  prompt: { disposition: string };
}

/** One `pi --mode rpc` child. */
export class PiRpc {
  onRecord: (record: PiRecord) => void = () => {};
  readonly #child: Child;
  readonly #closing = new AbortController();
  readonly #waiting = new Set<(record: PiRecord) => void>();
  /** Rejects when Pi has ended, so that nothing waits on it for ever. */
  readonly #death: Promise<never>;
  #calls = 0;

  constructor(args: string[], { root, env, supervisor, signal }: Host) {
    if (!which.sync("pi", { nothrow: true, path: env.PATH })) {
      throw new AgentFailure(
        "Pi is not on the PATH. Install it with `npm install -g @earendil-works/pi-coding-agent@1` (it needs Node 22.19), or configure another agent.",
      );
    }
    this.#child = supervisor.spawn(["pi", "--mode", "rpc", ...args], {
      cwd: root,
      env,
      signal: AbortSignal.any([signal, this.#closing.signal]),
    });
    const complaints = new OutputBuffer(64 * 1024);
    this.#child.stderr.on("data", complaints.add);
    this.#death = this.#child.ended.then((code) => {
      throw new AgentFailure(
        `Pi exited ${code} before it had finished. Check that \`pi --version\` works: it needs Node 22.19 or later.`,
        complaints.text(),
      );
    });
    this.#death.catch(() => {});

    // Records hold raw U+2028, at which `readline` would split them.
    let partial = "";
    this.#child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const [rest = "", ...lines] = chunk.split("\n");
      partial += rest;
      for (const line of lines) {
        this.#receive(partial);
        partial = line;
      }
    });
  }

  async call<Type extends keyof Answers>(type: Type, fields: object = {}): Promise<Answers[Type]> {
    const id = String(++this.#calls);
    const answer = this.next((record) => record.type === "response" && record.id === id);
    this.#send({ id, type, ...fields });
    const response = await answer;
    if (response.type === "response" && response.success) return response.data as Answers[Type];
    throw new AgentFailure(`Pi refused ${type}.`, "error" in response ? response.error : "");
  }

  next(matches: (record: PiRecord) => boolean): Promise<PiRecord> {
    const found = new Promise<PiRecord>((resolve) => {
      const listener = (record: PiRecord) => {
        if (!matches(record)) return;
        this.#waiting.delete(listener);
        resolve(record);
      };
      this.#waiting.add(listener);
    });
    return Promise.race([found, this.#death]);
  }

  async close(): Promise<void> {
    this.#child.stdin.end();
    this.#closing.abort();
    await this.#death.catch(() => {});
  }

  #send(command: object): void {
    this.#child.stdin.write(`${JSON.stringify(command)}\n`);
  }

  #receive(line: string): void {
    let record: PiRecord;
    try {
      record = JSON.parse(line) ?? {};
    } catch {
      return; // Another extension printed to standard output.
    }
    // Nobody is there to answer a dialog of the user's other extensions.
    if (record.type === "extension_ui_request")
      this.#send({ type: "extension_ui_response", id: record.id, cancelled: true });
    this.onRecord(record);
    for (const listener of this.#waiting) listener(record);
  }
}
