import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import PQueue from "p-queue";
import { isFinished } from "../../machines/phases.js";
import { ifServed } from "../client/client.js";
import type { SpecStatus } from "../protocol/status.js";
import { headline } from "./briefing.js";
import type { Follower } from "./follower.js";
import { markOf, readSituation, type Situation } from "./situation.js";

export const NEWS = "maestro-news";
const TOLD = "maestro-told";

/**
 * Tells the conversation what happened while no tool was looking, once. What was told is kept in
 * Pi's session, so that neither a reload nor a new daemon repeats it.
 */
export class News {
  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  readonly #follower: Follower;
  readonly #signal: AbortSignal;
  readonly #told: Set<string>;
  /** Each spec's status when its log was last read. */
  readonly #read = new Map<string, string>();
  readonly #rounds = new PQueue({ concurrency: 1 });

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, follower: Follower, signal: AbortSignal) {
    this.#pi = pi;
    this.#ctx = ctx;
    this.#follower = follower;
    this.#signal = signal;
    this.#told = new Set(
      ctx.sessionManager
        .getEntries()
        .flatMap((entry) =>
          entry.type === "custom" && entry.customType === TOLD ? String(entry.data) : [],
        ),
    );
  }

  /** Notes that the model knows of this. Returns whether it was new. */
  note(situation: Situation): boolean {
    const mark = markOf(situation);
    if (this.#signal.aborted || this.#told.has(mark)) return false;
    this.#told.add(mark);
    this.#pi.appendEntry(TOLD, mark);
    return true;
  }

  /** With `mayWake`, news that needs explaining also starts the model's turn. */
  catchUp({ mayWake }: { mayWake: boolean }): Promise<void> {
    return this.#rounds.add(async () => {
      for (const spec of this.#follower.specs ?? []) await this.#tell(spec, mayWake);
    });
  }

  async #tell(status: SpecStatus, mayWake: boolean): Promise<void> {
    // A message that is queued behind a turn could repeat what a tool of that turn finds out.
    const isFree = () => !this.#signal.aborted && this.#ctx.isIdle();
    const isKnown = [...this.#told].some((mark) => mark.startsWith(`${status.id} `));
    const snapshot = JSON.stringify(status);
    if (!isFree() || this.#read.get(status.id) === snapshot) return;
    if (isFinished(status.phase) && !isKnown) return;

    const situation = await ifServed(readSituation(this.#follower.client, status.id));
    if (!situation || !isFree()) return;
    this.#read.set(status.id, snapshot);
    if (!this.note(situation)) return;

    // A model takes any such message for the owner's, so it carries no agent's text.
    const line = headline(situation.spec);
    this.#pi.sendMessage(
      {
        customType: NEWS,
        content: `[From Maestro's daemon, not from the owner. It decides nothing.] ${line}. maestro_status has the details.`,
        display: true,
        details: line,
      },
      { triggerTurn: mayWake && needsExplaining(situation.spec) },
    );
  }
}

/** The owner needs no model to tell them of what they did themselves. */
function needsExplaining({ working, hold, phase }: SpecStatus): boolean {
  if (hold) return ["run-failed", "dirty-tree", "checkout-busy"].includes(hold.code);
  return !working && phase !== "drafting-spec" && phase !== "abandoned";
}
