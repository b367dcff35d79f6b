export const phases = [
  "drafting-spec",
  "ready-for-builder",
  "builder-running",
  "escalation-decision",
  "ready-for-verifier",
  "verifier-running",
  "findings-decision",
  "simplifier-running",
  "candidate-ready",
  "abandoned",
] as const;
export type Phase = (typeof phases)[number];

export const isFinished = (phase: Phase): boolean =>
  phase === "candidate-ready" || phase === "abandoned";
