import { count, duration, spending } from "../documents/text.js";
import type { SpecDetail, SpecStatus } from "../protocol/status.js";
import { result, type Result } from "./command.js";
import { indent, paint } from "./terminal.js";

export function paintVerdict(verdict: string, width = 0): string {
  const colour =
    { proven: paint.green, unproven: paint.dim, attested: paint.yellow, stale: paint.yellow }[
      verdict
    ] ?? paint.red;
  return colour(verdict.padEnd(width));
}

export const needsOwner = ({ working, hold, phase }: SpecStatus): boolean =>
  !!hold || (!working && phase !== "candidate-ready" && phase !== "abandoned");

function phaseText(spec: SpecStatus): string {
  if (spec.hold) return paint.red(`${spec.phase}, held`);
  if (spec.working) return paint.cyan(spec.phase);
  if (needsOwner(spec)) return paint.yellow(`${spec.phase}, waiting for you`);
  return (spec.phase === "abandoned" ? paint.dim : paint.green)(spec.phase);
}

function runText({
  name,
  agent,
  model,
  attempt,
  startedAt,
}: NonNullable<SpecStatus["run"]>): string {
  return `${name} on ${model ?? agent}, attempt ${attempt}, for ${duration(Date.now() - Date.parse(startedAt))}`;
}

export function specText(spec: SpecStatus): string {
  const facts = [
    phaseText(spec),
    spec.run && runText(spec.run),
    spec.spent.tokens > 0 && spending(spec.spent),
  ];
  const lines = [
    facts.filter(Boolean).join(paint.dim(" · ")),
    spec.hold && `${paint.red(spec.hold.code)}: ${spec.hold.message}`,
    spec.brokenFiles.length > 0 &&
      paint.yellow(`Broken on purpose right now, so do not commit: ${spec.brokenFiles.join(", ")}`),
    ...spec.problems.map(paint.red),
    ...spec.warnings.map(paint.yellow),
  ];
  return `${paint.bold(spec.title)}  ${paint.dim(spec.id)}\n${indent(lines.filter(Boolean).join("\n"))}`;
}

export function detailText(spec: SpecDetail): string {
  const width = Math.max(0, ...spec.criteria.map(({ verdict }) => verdict.length));
  const criteria = spec.criteria.map(
    ({ id, title, verdict }) => `  ${id.padEnd(4)} ${paintVerdict(verdict, width)}  ${title}`,
  );
  return `${specText(spec)}\n\n${criteria.join("\n")}`;
}

/** How a command that moved a spec ends. */
export const moved = <Spec extends SpecDetail>(spec: Spec, news: string): Result =>
  result({ json: spec, text: (safe) => `${news}\n\n${specText(safe)}`, next: spec.next });

export const criteriaCount = (n: number): string => count(n, "criterion", "criteria");
