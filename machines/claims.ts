import type { Criterion } from "./contract.js";
import { fieldProblems } from "./field-problems.js";
import { handoffSchemas, type Claim, type Handoff, type Role } from "./handoff.js";
import { escalationsOf, findingsOf } from "./handoff-parts.js";
import { Refusal } from "./refusal.js";

/** Checks all that can be known about a handoff without looking at the checkout. */
export function parseHandoff(role: Role, input: unknown, criteria: Criterion[]): Handoff {
  const parsed = handoffSchemas[role].safeParse(input);
  if (!parsed.success) {
    throw invalid(`This is not a ${role}'s handoff:\n${fieldProblems(parsed.error).join("\n")}`);
  }
  const handoff = parsed.data;
  const mayLeaveOut = role === "simplifier" || escalationsOf(handoff).length > 0;
  checkIds(handoff.acceptanceCriteria, criteria, mayLeaveOut);

  for (const criterion of criteria) {
    const claim = handoff.acceptanceCriteria.find(({ id }) => id === criterion.id);
    if (claim) checkClaim(claim, criterion, role);
  }
  for (const { id, acceptanceCriterion: about } of findingsOf(handoff)) {
    if (about !== null && !criteria.some((criterion) => criterion.id === about)) {
      throw invalid(
        `${id}: acceptanceCriterion "${about}" is neither an approved criterion nor null.`,
      );
    }
  }
  return handoff;
}

function checkIds(claims: Claim[], criteria: Criterion[], mayLeaveOut: boolean): void {
  const approved = criteria.map(({ id }) => id);
  const unclaimed = new Set(approved);
  const problems = claims
    .filter(({ id }) => !unclaimed.delete(id))
    .map(({ id }) => `${id} is ${approved.includes(id) ? "repeated" : "not in the approved spec"}`);
  if (!mayLeaveOut) problems.push(...[...unclaimed].map((id) => `${id} is missing`));
  if (problems.length === 0) return;
  throw new Refusal(
    "CRITERIA_MISMATCH",
    `acceptanceCriteria: ${problems.slice(0, 20).join(", ")}.`,
    `Give one entry for each of ${approved.join(", ")}.`,
  );
}

function checkClaim(claim: Claim, { id, probe }: Criterion, role: Role): void {
  if (probe.kind === "fixed") {
    const changed = claim.probe !== undefined && claim.probe.trim() !== probe.command;
    if (changed || claim.observation !== undefined) {
      throw new Refusal(
        "FIXED_PROBE",
        `${id}: the spec fixes the probe as \`${probe.command}\`, and the handoff gives ${changed ? "another" : "an observation"}.`,
        "Leave out `probe` and `observation`, and give only the breakage.",
      );
    }
  }
  if (claim.observation !== undefined && role !== "simplifier") {
    if (claim.probe === undefined && !claim.breakage?.length) return;
    throw invalid(`${id}: give a probe with a breakage, or an observation, but not both.`);
  }
  if (!claim.breakage?.length) throw invalid(`${id}: \`breakage\` is missing.`);
  if (claim.probe === undefined && probe.kind !== "fixed" && role !== "simplifier") {
    throw invalid(`${id}: \`probe\` is missing, and the spec does not fix one.`);
  }
}

const invalid = (message: string) =>
  new Refusal(
    "INVALID_HANDOFF",
    message,
    "Mend the handoff and submit it again. This cost no attempt.",
  );
