import { oneLine, shorten } from "./text.js";

export const TRAILER = "Maestro-Spec";
const SUBJECT_LENGTH = 72;

/**
 * A lower-case Conventional Commit with the spec's trailer. The subject is one line and the only
 * free text, so nobody's words can add a trailer.
 */
export function commitMessage(kind: string, subject: string, specId: string): string {
  const line = shorten(`${kind}: ${oneLine(subject).toLowerCase()}`, SUBJECT_LENGTH).replace(
    /\.+$/,
    "",
  );
  return `${line}\n\n${TRAILER}: ${specId}\n`;
}
