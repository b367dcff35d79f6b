import type { LoggedEvent, WorkflowEvent } from "../../machines/events.js";
import defer * as schemas from "../../machines/events.js";
import { evolve } from "../../machines/evolve.js";
import { fieldProblems } from "../../machines/field-problems.js";
import { LOG_VERSION } from "../../machines/log-version.js";
import { messageOf } from "../../machines/refusal.js";
import { initialState, type WorkflowState } from "../../machines/state.js";
import { sha256 } from "./files.js";

/** The valid lines of a log, and what follows from them. */
export interface History {
  lines: string[];
  events: LoggedEvent[];
  state: WorkflowState;
  /** The hash of the last line. */
  head: string | null;
}

export interface Damage {
  line: number;
  reason: string;
  /** Not broken, but written by a later Maestro. */
  isNewer: boolean;
}

export interface Replay extends History {
  /** Where replay had to stop. No line is ever skipped. */
  damage: Damage | null;
  /** The start of a last line whose write was cut short. It was never acknowledged. */
  torn: string | null;
}

export const CONFLICT_MARKER = /^([<|=>])\1{6}(?: |$)/;

/** `prev` shows that some earlier line was edited. This shows which, and covers the last line too. */
const checksumOf = (event: object) =>
  sha256(JSON.stringify({ ...event, seq: undefined, prev: undefined, sum: undefined })).slice(
    0,
    16,
  );

/** The history with more events at its end. Throws if they could not be read back. */
export function extend(
  history: History,
  events: WorkflowEvent[],
  actor: LoggedEvent["actor"],
  now: Date,
): History {
  const next = { ...history, lines: [...history.lines], events: [...history.events] };
  for (const { type, ...facts } of events) {
    const event = {
      v: LOG_VERSION,
      seq: next.events.length + 1,
      at: now.toISOString(),
      type,
      actor,
      prev: next.head,
      ...facts,
    };
    // Written as escapes, because some line readers split on these two.
    const line = JSON.stringify({ ...event, sum: checksumOf(event) })
      .replaceAll("\u2028", "\\u2028")
      .replaceAll("\u2029", "\\u2029");
    const fault = take(next, line);
    if (fault) throw new Error(`A ${type} event would not replay: ${fault.reason}`);
  }
  return next;
}

/** Checking is most of the work, so a text that `wasWhole` before is not checked again. */
export function replay(text: string, { wasWhole = false } = {}): Replay {
  const result: Replay = {
    lines: [],
    events: [],
    state: initialState,
    head: null,
    damage: null,
    torn: null,
  };
  const lines = text.trim() === "" ? [] : text.trimEnd().split(/\r?\n/);
  if (wasWhole && lines.length > 0) {
    const events: LoggedEvent[] = lines.map((line) => JSON.parse(line));
    return {
      ...result,
      lines,
      events,
      state: events.reduce(evolve, initialState),
      head: sha256(lines.at(-1) ?? ""),
    };
  }
  for (const [index, line] of lines.entries()) {
    const fault = take(result, line);
    if (!fault) continue;
    const isTorn = index === lines.length - 1 && !text.endsWith("\n") && fault.reason === NOT_JSON;
    return isTorn
      ? { ...result, torn: line }
      : { ...result, damage: { ...fault, line: index + 1 } };
  }
  return result;
}

const NOT_JSON = "the line is not JSON";

/** Adds a line to the history in place, or says why it does not follow on. */
function take(history: History, line: string): Omit<Damage, "line"> | undefined {
  const fault = (reason: string, isNewer = false) => ({ reason, isNewer });
  if (CONFLICT_MARKER.test(line)) return fault("it holds conflict markers");
  let raw: Partial<Record<"v" | "seq" | "prev" | "sum", unknown>> | null;
  try {
    raw = JSON.parse(line);
  } catch {
    return fault(NOT_JSON);
  }
  const seq = history.events.length + 1;
  if (typeof raw?.v === "number" && raw.v > LOG_VERSION)
    return fault(`it has format version ${raw.v}, and this Maestro reads ${LOG_VERSION}`, true);
  if (raw?.seq !== seq)
    return fault(`event ${seq} should be here, so a line was removed, added or moved`);
  if (raw.sum !== checksumOf(raw)) return fault("the line was edited");
  if (raw.prev !== history.head) return fault("it does not follow from the line before");

  const parsed = schemas.eventSchema.safeParse(raw, { jitless: true });
  if (!parsed.success) return fault(`it is not an event (${fieldProblems(parsed.error)[0]})`);
  // Not the schema's copy, whose fields are in another order: both ways of replaying must agree.
  const event = raw as LoggedEvent;
  try {
    history.state = evolve(history.state, event);
  } catch (error) {
    return fault(messageOf(error));
  }
  history.lines.push(line);
  history.events.push(event);
  history.head = sha256(line);
  return undefined;
}

export const textOf = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");
