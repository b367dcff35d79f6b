import type { Criterion } from "./contract.js";
import type { Proof } from "./evidence.js";
import type { Claim, Edit } from "./handoff.js";
import { probeFilesOf } from "./handoff-parts.js";
import { criteriaOf, latestResult, type WorkflowState } from "./state.js";

/** A proof that has yet to run. Without a probe it is only an observation. */
export interface Trial {
  criterion: string;
  source: Proof["source"];
  probe: string | null;
  breakage: Edit[];
  observation?: string;
  failsByCompile: boolean;
  /** The verifier's own tests. */
  files: Record<string, string>;
}

export function claimedTrials(
  source: "builder" | "verifier",
  criteria: Criterion[],
  claims: Claim[],
  files: Trial["files"] = {},
): Trial[] {
  return criteria.flatMap(({ id, probe, failsByCompile }) =>
    claims
      .filter((claim) => claim.id === id)
      .map((claim) => ({
        criterion: id,
        source,
        probe: probe.kind === "fixed" ? probe.command : (claim.probe?.trim() ?? null),
        breakage: claim.breakage ?? [],
        observation: claim.observation,
        failsByCompile,
        files,
      })),
  );
}

/** Each of the verifier's breakages against the builder's probe for the same criterion. */
export function crossTrials(verifierTrials: Trial[], builderProofs: Proof[]): Trial[] {
  return verifierTrials.flatMap((trial) => {
    const probe = builderProofs.find(({ criterion }) => criterion === trial.criterion)?.probe;
    return probe && trial.probe ? [{ ...trial, source: "cross" as const, probe, files: {} }] : [];
  });
}

/** The latest proofs of every criterion, ready to run again. */
export function recordedTrials(state: WorkflowState): Trial[] {
  const files = probeFilesOf(latestResult(state, "verifier")?.run?.handoff ?? null);
  return (state.evidence?.proofs ?? []).map(({ criterion, source, probe, breakage, reason }) => ({
    criterion,
    source,
    probe,
    breakage,
    observation: probe === null ? reason : undefined,
    failsByCompile: criteriaOf(state).some(
      ({ id, failsByCompile }) => id === criterion && failsByCompile,
    ),
    files: source === "verifier" ? files : {},
  }));
}
