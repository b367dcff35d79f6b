import { Refusal } from "../../machines/refusal.js";
import { CONFLICT_MARKER, replay } from "./log-format.js";

export type Side = "ours" | "theirs";

/** The lines of a damaged log that are kept: its valid prefix, after choosing a side of any conflict. */
export function repairedLines(text: string, side?: Side): string[] {
  const ours = replay(sideOf(text, "ours"));
  const theirs = replay(sideOf(text, "theirs"));
  if ([ours, theirs].some(({ damage }) => damage?.isNewer)) {
    throw new Refusal(
      "NEWER_LOG",
      "This log has events from a later Maestro.",
      "Upgrade Maestro. A newer log is never repaired.",
    );
  }
  if (side) return { ours, theirs }[side].lines;

  const [shorter, longer] =
    ours.lines.length <= theirs.lines.length ? [ours, theirs] : [theirs, ours];
  if (shorter.lines.every((line, index) => line === longer.lines[index])) return longer.lines;
  throw new Refusal(
    "DAMAGED_LOG",
    `The two sides of the conflict tell different stories: ours has ${ours.lines.length} events and ends ${ours.state.phase}, theirs has ${theirs.lines.length} and ends ${theirs.state.phase}.`,
    "Name the one to keep: `maestro repair --side ours` or `--side theirs`.",
  );
}

const regionAfter: Record<string, Side | "base" | "both"> = {
  "<": "ours",
  "|": "base",
  "=": "theirs",
  ">": "both",
};

function sideOf(text: string, side: Side): string {
  let region = "both";
  return text
    .split(/\r?\n/)
    .filter((line) => {
      const marker = CONFLICT_MARKER.exec(line)?.[1];
      if (marker) region = regionAfter[marker] ?? region;
      return !marker && (region === "both" || region === side);
    })
    .join("\n");
}
