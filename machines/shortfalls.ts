import type { Criterion } from "./contract.js";
import { failedChecks, stands, type Check, type Evidence, type Proof } from "./evidence.js";
import { verdictOf } from "./verdicts.js";
import type { Edit, Escalation, Finding } from "./handoff.js";

export type UnnumberedFinding = Omit<Finding, "id">;

export const proofNames = {
  builder: "the builder's proof",
  verifier: "the verifier's proof",
  cross: "the verifier's breakage against the builder's probe",
} as const;

/** The question that the daemon puts to the owner when a builder has run out of attempts. */
export function unprovenEscalation(evidence: Evidence, attempts: number): Escalation {
  return {
    id: "E1",
    question: `The builder's work is still unproven after ${attempts} ${attempts === 1 ? "attempt" : "attempts"}. What next?`,
    context: describeShortfalls(evidence).join("\n\n"),
    options: [
      {
        id: "retry",
        description: "Run the builder again",
        consequences: "It keeps its work, and sees this evidence and your reason if you give one.",
        nextStep: "A new builder run starts.",
      },
    ],
  };
}

/** One paragraph for each part of the evidence that does not hold. */
export function describeShortfalls(evidence: Evidence): string[] {
  return [
    ...evidence.proofs.filter((proof) => !stands(proof)).map(describeProof),
    ...failedChecks(evidence).map(describeCheck),
    ...(evidence.hookFailure === undefined
      ? []
      : [`A Git hook refused the commit:\n${evidence.hookFailure}`]),
  ];
}

/**
 * All findings of a verification: the verifier's, then one for each criterion short of `proven`
 * that it left out, for each failed check, and for each of `further`.
 */
export function completeFindings(
  written: Finding[],
  further: UnnumberedFinding[],
  criteria: Criterion[],
  evidence: Evidence,
): Finding[] {
  const findings = written.map((finding) => ({ ...finding }));
  const add = (finding: UnnumberedFinding) => {
    if (findings.some(({ summary }) => summary === finding.summary)) return;
    let free = 1;
    while (findings.some(({ id }) => id === `F${free}`)) free++;
    findings.push({ ...finding, id: `F${free}` });
  };
  further.forEach(add);

  for (const { id, title, probe } of criteria) {
    const verdict = verdictOf(id, evidence.proofs);
    if (verdict === "proven" || (verdict === "attested" && probe.kind === "manual")) continue;
    const seen = evidence.proofs
      .filter((proof) => proof.criterion === id && proof.verdict !== "proven")
      .map((proof) => ({
        source: `Maestro, ${proofNames[proof.source]}`,
        observation: describeProof(proof),
      }));
    // The owner sees the verdict even where the verifier's finding is about something milder.
    const existing = findings.find((finding) => finding.acceptanceCriterion === id);
    if (existing) existing.evidence = [...existing.evidence, ...seen];
    else
      add(
        certainFinding(
          `${id} is not proven (${verdict}): ${title}`,
          seen,
          id,
          verdict === "failed" || verdict === "survived" ? "high" : "medium",
        ),
      );
  }
  for (const check of failedChecks(evidence)) {
    add(
      certainFinding(`The check \`${check.command}\` fails`, [
        { source: "Maestro", observation: describeCheck(check) },
      ]),
    );
  }
  return findings;
}

/** A finding that the daemon writes from what it saw. */
export const certainFinding = (
  summary: string,
  evidence: Finding["evidence"],
  acceptanceCriterion: string | null = null,
  severity: Finding["severity"] = "high",
): UnnumberedFinding => ({ acceptanceCriterion, severity, confidence: 1, summary, evidence });

/** The output of the run that failed, if one did. */
export const tellingExcerpt = ({ green, red, restored }: Proof): string | undefined =>
  [green, restored, red].find((run) => run && run.exitCode !== 0)?.excerpt;

export function describeProof(proof: Proof): string {
  const excerpt = tellingExcerpt(proof);
  return [
    `${proof.criterion}: ${proof.verdict}. ${proof.reason}`,
    ...(proof.probe === null ? [] : [`Probe: ${proof.probe}`]),
    ...proof.breakage.map((edit) => `Breakage: ${describeEdit(edit)}`),
    ...(excerpt ? [`Output:\n${excerpt}`] : []),
  ].join("\n");
}

function describeCheck({ command, exitCode, excerpt }: Check): string {
  const ending = exitCode === null ? "timed out" : `exited ${exitCode}`;
  return `The check \`${command}\` ${ending}.${excerpt && `\nOutput:\n${excerpt}`}`;
}

function describeEdit({ file, find, replace, content }: Edit): string {
  if (find !== undefined)
    return `in ${file}, ${JSON.stringify(find)} becomes ${JSON.stringify(replace)}`;
  return content === undefined ? `delete ${file}` : `write other content to ${file}`;
}
