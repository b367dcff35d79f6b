import { setup } from "xstate";
import type { WorkflowEvent } from "./events.js";

const chose = (event: WorkflowEvent, choice: string) =>
  "answers" in event && event.answers.some((answer) => answer.choice === choice);

/** Keeps the phase. XState takes a transition with neither target nor action for a forbidden one. */
const stay = { actions: "stay" } as const;

/** What may happen in every unfinished phase. */
const unfinished = {
  "spec-paused": stay,
  "run-requested": stay,
  "spec-abandoned": "abandoned",
} as const;

/** What may happen to an approved spec between runs. */
const atRest = {
  ...unfinished,
  "spec-approved": [{ guard: "keepsPhase", ...stay }, { target: "ready-for-builder" }],
} as const;

/** What may happen within any run. */
const inRun = { "run-resumed": stay, "handoff-submitted": stay, "attempt-rejected": stay } as const;

/**
 * Every phase of a spec and every way out of it. Guards read only the event, so the phase follows
 * from the log alone. The facts that pile up beside it are in `evolve`.
 */
export const workflowMachine = setup({
  types: { events: {} as WorkflowEvent },
  actions: { stay: () => {} },
  guards: {
    keepsPhase: ({ event }) => event.type === "spec-approved" && event.keep,
    anyReviseSpec: ({ event }) => chose(event, "revise-spec"),
    anyFixCode: ({ event }) => chose(event, "fix-code"),
    hasFindings: ({ event }) => "findings" in event && event.findings.length > 0,
    hasNote: ({ event }) => "note" in event && event.note !== null,
  },
}).createMachine({
  id: "spec",
  initial: "drafting-spec",
  states: {
    "drafting-spec": {
      on: { ...unfinished, "spec-created": stay, "spec-approved": "ready-for-builder" },
    },
    "ready-for-builder": {
      on: { ...atRest, "spec-held": stay, "run-started": "builder-running" },
    },
    "builder-running": {
      on: {
        ...inRun,
        "build-completed": "ready-for-verifier",
        "build-escalated": "escalation-decision",
        "run-failed": "ready-for-builder",
        "run-stopped": "ready-for-builder",
      },
    },
    "escalation-decision": {
      on: {
        ...atRest,
        "escalations-decided": [
          { guard: "anyReviseSpec", target: "drafting-spec" },
          { target: "ready-for-builder" },
        ],
      },
    },
    "ready-for-verifier": {
      on: {
        ...atRest,
        "spec-held": stay,
        "product-rechecked": stay,
        "run-started": "verifier-running",
      },
    },
    "verifier-running": {
      on: {
        ...inRun,
        "verification-completed": [
          { guard: "hasFindings", target: "findings-decision" },
          { target: "simplifier-running" },
        ],
        "run-failed": "ready-for-verifier",
        "run-stopped": "ready-for-verifier",
      },
    },
    "findings-decision": {
      on: {
        ...atRest,
        "findings-decided": [
          { guard: "anyReviseSpec", target: "drafting-spec" },
          { guard: "anyFixCode", target: "ready-for-builder" },
          { target: "simplifier-running" },
        ],
      },
    },
    // The simplifier has no waiting phase of its own: a hold keeps the spec here, without a run.
    "simplifier-running": {
      on: {
        ...atRest,
        ...inRun,
        "spec-held": stay,
        "run-started": stay,
        "run-stopped": stay,
        "product-changed": "ready-for-verifier",
        "simplification-completed": "candidate-ready",
      },
    },
    "candidate-ready": {
      on: {
        "spec-approved": [{ guard: "keepsPhase", ...stay }, { target: "ready-for-builder" }],
        "spec-reopened": [
          { guard: "hasNote", target: "ready-for-builder" },
          { target: "ready-for-verifier" },
        ],
      },
    },
    abandoned: { type: "final" },
  },
});
