import { duration, oneLine } from "../../documents/text.js";
import { failureOf } from "./failures.js";
import type { Exit, MaestroCli } from "./maestro-cli.js";
import { complaintIn, eventIn, type RunEvent } from "./output.js";

/** Why work ended before it was finished. */
export interface Stop {
  kind: "halted" | "stalled" | "gated" | "failed" | "interrupted";
  reason: string;
  document?: string;
  line?: number;
  artifact?: string;
  /** The mend, for a failure. */
  hint?: string;
}

export interface Totals {
  tasks: number;
  /** How often an agent was started, and came to an end. */
  iterations: number;
  tokens: number;
  cost: number;
}

export interface DispatcherOptions {
  /** Hears one line at a time, which may hold an agent's words. */
  onProgress(line: string): void;
  onExit?(exit: Exit): void;
  /** How long maestro-cli may go without an event. */
  patienceMs?: number;
}

/** Sees each event, and ends the run by returning a stop, or `enough` where nothing is amiss. */
export type Watch = (event: RunEvent) => Stop | "enough" | undefined;

/** After this many iterations in a row that get nowhere, a run is stalled. */
export const IDLE_ITERATIONS = 3;

const INTERRUPTED: Stop = { kind: "interrupted", reason: "The agent was stopped." };

/** Follows runs of maestro-cli by their events, since a halt or an error exits 0. */
export class Dispatcher {
  readonly cli: MaestroCli;
  readonly totals: Totals = { tasks: 0, iterations: 0, tokens: 0, cost: 0 };
  readonly #options: DispatcherOptions;

  constructor(cli: MaestroCli, options: DispatcherOptions) {
    this.cli = cli;
    this.#options = options;
  }

  tell(line: string): void {
    this.#options.onProgress(oneLine(line));
  }

  /** Null when the run finished. Throws where maestro-cli failed without an event that says why. */
  async follow(args: string[], watch: Watch): Promise<Stop | null> {
    if (this.cli.isInterrupted) return INTERRUPTED;
    const before = { ...this.totals };
    const ending = new AbortController();
    const seen: { stop?: Stop; isOver?: boolean; fault?: unknown } = {};
    const end = (why: Stop | "enough") => {
      if (why === "enough") seen.isOver = true;
      else seen.stop ??= why;
      ending.abort();
    };
    const { patienceMs } = this.#options;
    const silence = patienceMs
      ? setTimeout(
          () => end({ kind: "stalled", reason: `Nothing happened for ${duration(patienceMs)}.` }),
          patienceMs,
        )
      : undefined;

    const onLine = (line: string) => {
      const event = eventIn(line);
      if (!event) return;
      // What was spent while the run was being ended is spent all the same.
      this.#count(event, before);
      if (ending.signal.aborted) return;
      silence?.refresh();
      seen.stop ??= stopIn(event);
      seen.isOver ||= event.type === "complete" || event.type === "goal_complete";
      try {
        const why = watch(event);
        if (why) end(why);
      } catch (fault) {
        seen.fault = fault;
        ending.abort();
      }
    };
    const exit = await this.cli
      .run([...args, "--json"], ending.signal, onLine)
      .finally(() => clearTimeout(silence));
    this.#options.onExit?.(exit);

    if (seen.fault) throw seen.fault;
    if (seen.stop) return seen.stop;
    if (this.cli.isInterrupted) return INTERRUPTED;
    if (seen.isOver && (exit.code === 0 || ending.signal.aborted)) return null;
    const said = complaintIn(exit.stdout) || exit.stderr;
    if (exit.code !== 0 || said) throw failureOf(exit.code, said);
    return failed("maestro-cli ended without saying that it had finished.");
  }

  #count(event: RunEvent, before: Totals): void {
    const { totals } = this;
    if (event.type === "task_complete" || event.type === "goal_iteration_complete") {
      const { totalCostUsd = 0, ...tokens } = event.usageStats ?? {};
      totals.iterations++;
      totals.cost += totalCostUsd;
      for (const each of Object.values<number | undefined>(tokens)) totals.tokens += each ?? 0;
    }
    if (event.type === "complete" || event.type === "goal_complete")
      totals.cost = Math.max(totals.cost, before.cost + (event.totalCost ?? 0));
    if (event.type === "complete") totals.tasks += event.totalTasksCompleted ?? 0;
  }
}

const failed = (reason: string): Stop => ({ kind: "failed", reason });

function stopIn(event: RunEvent): Stop | undefined {
  switch (event.type) {
    case "halt":
      return { kind: "halted", reason: event.reason };
    case "document_stalled":
      return { kind: "stalled", reason: event.reason };
    case "document_gated": {
      const { reason, artifact, line } = event;
      return { kind: "gated", reason, artifact: artifact || undefined, line };
    }
    case "error": {
      if (event.code === "HALT_MARKER_PRESENT") return { kind: "halted", reason: event.message };
      const { message, hint } = failureOf(1, event.message);
      return { ...failed(message), hint };
    }
    case "complete":
      if (event.halted) return { kind: "halted", reason: event.haltReason };
      return event.success ? undefined : failed("maestro-cli says that the run failed.");
    case "goal_complete": {
      const { success, exitReason, exitDetail } = event;
      if (success && ["completed", ""].includes(exitReason)) return undefined;
      const kind = exitReason === "stalled" ? "stalled" : "halted";
      return { kind, reason: `The goal was not reached (${exitReason}). ${exitDetail}`.trim() };
    }
    case "task_start":
    case "task_complete":
    case "goal_iteration_start":
    case "goal_iteration_complete":
      return undefined;
  }
}
