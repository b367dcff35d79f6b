import { EventEmitter } from "node:events";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import type { LoggedEvent } from "../../machines/events.js";
import { Client, ifServed } from "../client/client.js";
import { connect } from "../client/connect.js";
import type { Project } from "../config/project.js";
import type { SpecStatus, StreamMessage } from "../protocol/status.js";
import { Progress } from "./progress.js";

export const RECONNECT_MS = 250;

/** A live copy of what the daemon shows, across its restarts. It is silent once `signal` aborts. */
export class Follower extends EventEmitter<{
  /** `specs` was read anew. */
  specs: [];
  /** `specs` or `progress` has changed. */
  change: [];
  event: [specId: string, event: LoggedEvent];
  trouble: [error: unknown];
}> {
  readonly client: Client;
  /** Null while no daemon serves. */
  specs: SpecStatus[] | null = null;
  progress = new Progress();

  readonly #project: Project;
  readonly #signal: AbortSignal;
  readonly #reads = new PQueue({ concurrency: 1 });

  constructor(project: Project, signal: AbortSignal) {
    super();
    this.client = new Client(project.socket);
    this.#project = project;
    this.#signal = signal;
    signal.addEventListener("abort", () => {
      this.specs = null;
      this.emit("change");
      this.removeAllListeners();
    });
  }

  /** Resolves with the first reading, and goes on in the background. */
  start(): Promise<void> {
    void this.#follow();
    return this.refresh();
  }

  /** A reading that has yet to begin will do for any number of callers. */
  refresh(): Promise<void> {
    if (this.#reads.size === 0)
      this.#reads.add(() => this.#read()).catch((error: unknown) => this.emit("trouble", error));
    return this.#reads.onIdle();
  }

  async #read(): Promise<void> {
    const answer = await ifServed(this.client.call("specs", {}, this.#signal));
    this.specs = answer?.specs ?? null;
    this.emit("change");
    this.emit("specs");
  }

  async #follow(): Promise<void> {
    const { root, socket } = this.#project;
    while (!this.#signal.aborted) {
      const wasServed = await this.#listen().catch((error: unknown) => {
        this.emit("trouble", error);
        return false;
      });
      await sleep(RECONNECT_MS, undefined, { ref: false });
      // A daemon that is stopped on purpose takes its socket with it, and is left stopped.
      if (wasServed && !this.#signal.aborted && existsSync(socket))
        await connect({ cwd: root }).catch((error: unknown) => this.emit("trouble", error));
    }
  }

  /** Returns when the stream ends, or false at once where there is none. */
  async #listen(): Promise<boolean> {
    const messages = await ifServed(this.client.events(this.#signal));
    if (!messages) return false;
    void this.refresh();
    for await (const message of messages) this.#receive(message);
    await this.refresh();
    return true;
  }

  #receive(message: StreamMessage): void {
    if (message.kind === "activity") {
      this.progress.add(message);
      this.emit("change");
      if (message.source === "agent") return;
    }
    if (message.kind === "event") {
      if (message.event.type === "run-started") this.progress = new Progress();
      this.emit("event", message.specId, message.event);
    }
    void this.refresh();
  }
}
