import type { Execution } from "../../machines/evidence.js";
import type { Verdict } from "../../machines/verdicts.js";

export interface Judgement {
  verdict: Verdict;
  reason: string;
}

export const ending = ({ exitCode }: Execution): string =>
  exitCode === null ? "timed out" : `exited ${exitCode}`;

/** The verdict on a probe that passed, then ran under the breakage, then ran once restored. */
export function judge(
  red: Execution,
  restored: Execution,
  compileError: string | undefined,
): Judgement {
  if (red.exitCode === 0)
    return {
      verdict: "survived",
      reason: "The probe still passes under the breakage, so it proves nothing.",
    };
  if (red.exitCode === null)
    return inconclusive("Under the breakage the probe timed out, and did not fail.");
  if (red.exitCode === 126 || red.exitCode === 127) {
    return inconclusive(`Under the breakage the probe ${ending(red)}: a command could not be run.`);
  }
  if (compileError)
    return inconclusive(
      `The breakage stops the code from loading, which any probe would notice: ${compileError}`,
    );
  if (restored.exitCode !== 0)
    return inconclusive(
      `The probe did not pass again once the code was restored: it ${ending(restored)}.`,
    );
  return {
    verdict: "proven",
    reason: `The probe passed, ${ending(red)} under the breakage, and passed again.`,
  };
}

export const inconclusive = (reason: string): Judgement => ({ verdict: "inconclusive", reason });
