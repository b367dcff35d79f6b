/** Worst first. */
export const verdicts = [
  "failed",
  "survived",
  "inconclusive",
  "stale",
  "attested",
  "proven",
] as const;
export type Verdict = (typeof verdicts)[number];

export function verdictOf(
  criterion: string,
  proofs: { criterion: string; verdict: Verdict }[],
): Verdict | "unproven" {
  const own = proofs.filter((proof) => proof.criterion === criterion);
  return verdicts.find((verdict) => own.some((proof) => proof.verdict === verdict)) ?? "unproven";
}
