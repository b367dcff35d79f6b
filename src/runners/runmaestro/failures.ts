import { Refusal, type ErrorCode } from "../../../machines/refusal.js";
import { oneLine } from "../../documents/text.js";

const QUOTED_LENGTH = 500;
const UPDATE =
  "Install a later RunMaestro with its `maestro-cli`: 0.18.5-RC has all that Maestro uses.";

const documentedExits: Record<number, [ErrorCode, message: string, hint: string]> = {
  2: [
    "USAGE",
    "maestro-cli did not accept its arguments.",
    "Check the ids and options that you gave.",
  ],
  3: [
    "RUNMAESTRO_NOT_RUNNING",
    "The RunMaestro desktop app is not running.",
    "Start it, and try again.",
  ],
  4: ["RUNMAESTRO_TOO_OLD", "The RunMaestro desktop app is too old for this command.", UPDATE],
  5: [
    "TIMED_OUT",
    "The RunMaestro desktop app did not answer in time.",
    "See whether it is busy or shows a dialog, and try again.",
  ],
};

export const notInstalled = (): Refusal =>
  new Refusal(
    "RUNMAESTRO_MISSING",
    "maestro-cli is not on the PATH.",
    "Install the RunMaestro desktop app, and put the `maestro-cli` that comes with it on the PATH.",
  );

export const interrupted = (): Refusal =>
  new Refusal("RUNMAESTRO_FAILED", "maestro-cli was stopped before it had answered.", "Try again.");

export const lacking = (what: string): Refusal =>
  new Refusal("RUNMAESTRO_TOO_OLD", `This build of maestro-cli lacks ${what}.`, UPDATE);

/** The plain meaning of a failure. What was said outranks the exit code, which is often just 1. */
export function failureOf(exitCode: number, said: string): Refusal {
  const unknown = /unknown (command|option) '([^']+)'/.exec(said);
  if (unknown) return lacking(`the ${unknown[1]} \`${unknown[2]}\``);
  const isAppDown = /\b(app|maestro) is not (running|reachable)/i.test(said);
  const [code, message, hint] = documentedExits[isAppDown ? 3 : exitCode] ?? [
    "RUNMAESTRO_FAILED",
    `maestro-cli failed${exitCode > 1 ? ` with exit code ${exitCode}` : ""}.`,
    /agent not found/i.test(said)
      ? "`maestro runmaestro list agents` gives the ids."
      : "Mend the cause, and try again.",
  ];
  const words = isAppDown ? "" : lastWords(said);
  return new Refusal(code, words ? `${message} It said: ${words}` : message, hint);
}

/** Cut between words, since half a secret could no longer be masked. */
function lastWords(said: string): string {
  const text = oneLine(said);
  return text.length > QUOTED_LENGTH ? text.slice(-QUOTED_LENGTH).replace(/^\S*/, "…") : text;
}
