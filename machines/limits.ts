import { Refusal } from "./refusal.js";

const MB = 1024 * 1024;

/** Input past these is refused before it is parsed. Real specs are 3 to 22 KB, with 3 to 17 criteria. */
export const limits = {
  documentBytes: MB,
  prototypeBytes: 64 * MB,
  handoffBytes: MB,
  decisionBytes: 8 * MB,
  requestBytes: 4 * MB,
  criteria: 200,
  questions: 200,
  titleLength: 200,
} as const;

export function refuseOverLimit(what: string, bytes: number, limit: number): void {
  if (bytes <= limit) return;
  throw new Refusal(
    "TOO_LARGE",
    `${what} is larger than the limit of ${limit / MB} MB.`,
    "Shorten it, or split the change into several specs.",
  );
}
