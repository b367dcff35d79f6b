import { Client, ifServed } from "../client/client.js";
import type { Project } from "../config/project.js";
import { ask } from "../daemon/view/ask.js";
import type { OutputOf } from "../protocol/contracts.js";
import type { StreamMessage } from "../protocol/status.js";

export interface Following {
  /** The spec's log up to now. */
  log: OutputOf<"log">;
  /** What comes after it. It ends with the daemon, at once where there is none, or at Ctrl-C. */
  messages: AsyncIterable<StreamMessage>;
  stop: () => void;
}

export async function follow(project: Project, id: string): Promise<Following> {
  const interrupted = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupted.abort());
  // Subscribed before the log is read, so that nothing falls between the two.
  const stream = await ifServed(new Client(project.socket).events(interrupted.signal));
  const log = await ask(project, "log", { id });

  async function* later() {
    for await (const message of stream ?? []) {
      const isKnown =
        message.kind === "event" &&
        message.event.seq <= log.events.length &&
        log.events[message.event.seq - 1]?.sum === message.event.sum;
      if (message.specId === id && !isKnown) yield message;
    }
  }
  return { log, messages: later(), stop: () => interrupted.abort() };
}
