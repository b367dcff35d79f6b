import picocolors from "picocolors";
import { printable } from "../documents/text.js";

const { env, stdout } = process;

/** picocolors alone would also colour piped output wherever CI is set. */
export const paint = picocolors.createColors(
  !env.NO_COLOR && stdout.isTTY === true && env.TERM !== "dumb",
);

/** Rows of two cells, with the second ones lined up. */
export function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([first]) => first.length));
  return rows.map(([first, second]) => `  ${first.padEnd(width)}  ${second}`).join("\n");
}

export const indent = (text: string, by = "  "): string => text.replace(/^(?=.)/gm, by);

/** A copy in which no text can steer a terminal. */
export const harmless = <Value>(value: Value): Value =>
  JSON.parse(JSON.stringify(value), (_key, each: unknown) =>
    typeof each === "string" ? printable(each) : each,
  );

/** JSON leaves DEL and the C1 controls raw, and some terminals obey those. */
export const asJson = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[\x7f-\x9f]/g,
    (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
  );

export function warn(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}
