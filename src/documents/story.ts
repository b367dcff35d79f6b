import type { WorkflowEvent } from "../../machines/events.js";
import { failedChecks, stands, type Evidence } from "../../machines/evidence.js";
import { count, oneLine } from "./text.js";

/** One event as a plain sentence, for `log` and the demo. */
export const describeEvent = (event: WorkflowEvent): string => oneLine(sentenceOf(event));

function sentenceOf(event: WorkflowEvent): string {
  switch (event.type) {
    case "spec-created":
      return `Draft created: ${event.title}`;
    case "spec-approved":
      return `${event.approval} approved, with ${count(event.criteria.length, "criterion", "criteria")}${event.keep ? ", keeping the phase" : ""}`;
    case "spec-held":
      return `Held (${event.code}): ${event.message}`;
    case "spec-paused":
      return "Paused";
    case "run-requested":
      return `Run requested${event.include ? ", including uncommitted changes" : ""}`;
    case "run-started":
      return [
        `${event.run} started: ${event.role} on ${event.agent}${event.model ? `, ${event.model}` : ""}`,
        ...event.notices,
      ].join(". ");
    case "run-resumed":
      return `${event.run} resumed${event.afterCrash ? " after a crash" : ""}`;
    case "product-rechecked":
      return `The product had changed, so the builder's proofs ran again: ${tally(event.evidence)}`;
    case "handoff-submitted":
      return `${event.run} handed off: ${event.handoff.summary}`;
    case "attempt-rejected":
      return `${event.run} did not hold up, and tries again: ${tally(event.evidence)}`;
    case "build-completed":
      return `${event.run} held up: ${tally(event.evidence)}`;
    case "build-escalated":
      return `${event.run} escalated: ${event.escalations.map(({ id, question }) => `${id} ${question}`).join("; ")}`;
    case "verification-completed":
      return `${event.run} ended with ${count(event.findings.length, "finding")}: ${tally(event.evidence)}`;
    case "escalations-decided":
    case "findings-decided":
      return `Decided: ${event.answers.map(({ id, choice, reason }) => `${event.run}/${id} ${choice}${reason && ` (${reason})`}`).join("; ")}`;
    case "product-changed":
      return "The product changed after its verification, so it is verified again";
    case "simplification-completed":
      return `Candidate ready. Simplifier ${event.outcome}${event.reason ? `: ${event.reason}` : ""}`;
    case "run-failed":
      return `${event.run} failed: ${event.message}`;
    case "run-stopped":
      return `${event.run} stopped`;
    case "spec-reopened":
      return event.note === null ? "Reopened, to be verified again" : `Reopened: ${event.note}`;
    case "spec-abandoned":
      return "Abandoned";
  }
}

function tally(evidence: Evidence): string {
  const standing = evidence.proofs.filter(stands).length;
  return [
    `${standing} of ${count(evidence.proofs.length, "proof")} held`,
    ...evidence.proofs
      .filter((proof) => !stands(proof))
      .map(({ criterion, source, verdict }) => `${criterion} ${verdict} (${source})`),
    ...failedChecks(evidence).map(({ command }) => `\`${command}\` fails`),
    ...(evidence.hookFailure === undefined ? [] : ["a Git hook refused the commit"]),
  ].join(", ");
}
