import type { Escalation, Finding, Handoff } from "./handoff.js";

// What only one role's handoff has.

export const escalationsOf = (handoff: Handoff | null): Escalation[] =>
  handoff && "escalations" in handoff ? handoff.escalations : [];

export const findingsOf = (handoff: Handoff | null): Finding[] =>
  handoff && "findings" in handoff ? handoff.findings : [];

export const probeFilesOf = (handoff: Handoff | null): Record<string, string> =>
  handoff && "files" in handoff ? handoff.files : {};
