import { isFinished } from "../../machines/phases.js";
import type { SpecStatus } from "../protocol/status.js";

export type Standing = "working" | "held" | "waiting for you" | "finished";

export function standingOf({ working, hold, phase }: SpecStatus): Standing {
  if (working) return "working";
  if (hold) return "held";
  return isFinished(phase) ? "finished" : "waiting for you";
}

/** The spec that matters most: one at work, then one that is stuck, then the newest draft. */
export const foremost = (specs: SpecStatus[]): SpecStatus | undefined =>
  specs.findLast(({ working }) => working) ??
  specs.findLast(({ phase }) => !isFinished(phase) && phase !== "drafting-spec") ??
  specs.findLast(({ phase }) => !isFinished(phase)) ??
  specs.at(-1);
