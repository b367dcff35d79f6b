import { Refusal } from "../../machines/refusal.js";

/** Something wrong in a file, with its line counted from 1. */
export interface Problem {
  line: number;
  message: string;
}

export const listProblems = (file: string, problems: Problem[]): string =>
  problems.map(({ line, message }) => `${file}:${line}: ${message}`).join("\n");

/** Text that is pasted from a terminal brings these along, unseen. */
const COLOUR_CODE = new RegExp(`${String.fromCharCode(27)}\\[[\\d;]*m`, "g");

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The text of a saved file, less its BOM and any colour codes, and with `\n` line ends. */
export function decodeText(bytes: Uint8Array, file: string): string {
  try {
    return utf8.decode(bytes).replace(/\r\n?/g, "\n").replace(COLOUR_CODE, "");
  } catch (cause) {
    throw new Refusal("USAGE", `${file} is not UTF-8 text.`, "Save it again as UTF-8.", { cause });
  }
}

/** Replaces what could steer a terminal, or reorder what a person reads. */
export const printable = (text: string): string =>
  text
    .replace(/\r\n?|[\u2028\u2029]/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

export const oneLine = (text: string): string => printable(text).replace(/\s+/g, " ").trim();

export const shorten = (text: string, length: number): string =>
  text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;

/** Names the first few of a list that may be long. */
export function someOf(items: string[], shown = 10): string {
  const rest = items.length - shown;
  return items.slice(0, shown).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export const count = (n: number, one: string, many = `${one}s`): string =>
  `${n} ${n === 1 ? one : many}`;

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const spending = ({ tokens, cost }: { tokens: number; cost: number }): string =>
  `${tokens.toLocaleString("en-US")} tokens, $${cost.toFixed(2)}`;
