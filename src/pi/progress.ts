import type { Usage } from "../../machines/events.js";
import type { StreamMessage } from "../protocol/status.js";

const AGENT_LINES = 2;

/** What the stream has told of the run under way. The log keeps none of it. */
export class Progress {
  agent: string[] = [];
  /** The last line about each proof or check, the newest last. */
  readonly proofs = new Map<string, string>();
  latest: string | undefined;
  usage: Usage | null = null;

  add({ source, text, proof, usage }: Extract<StreamMessage, { kind: "activity" }>): void {
    this.latest = text;
    this.usage = usage ?? this.usage;
    if (source === "agent") {
      this.agent = [...this.agent, text].slice(-AGENT_LINES);
      return;
    }
    const subject = proof ? `${proof.criterion} ${proof.source}` : text;
    this.proofs.delete(subject);
    this.proofs.set(subject, text);
  }
}
