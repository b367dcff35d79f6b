import * as z from "zod";
import { eventSchema, usageSchema } from "../../machines/events.js";
import { verdicts } from "../../machines/verdicts.js";
import { roles } from "../../machines/handoff.js";
import { holdCodes } from "../../machines/holds.js";
import { phases } from "../../machines/phases.js";

export const daemonSchema = z.object({
  running: z.boolean(),
  pid: z.number().nullable(),
  socket: z.string(),
});

export const specStatusSchema = z.object({
  id: z.string(),
  title: z.string(),
  phase: z.enum(phases),
  hold: z.object({ code: z.enum(holdCodes), message: z.string() }).nullable(),
  decisionFile: z
    .string()
    .nullable()
    .describe("The absolute path of the file that waits for the owner."),
  working: z.boolean().describe("The spec moves on without a person."),
  run: z
    .object({
      name: z.string(),
      role: z.enum(roles),
      agent: z.string(),
      model: z.string().nullable(),
      attempt: z.number(),
      startedAt: z.string(),
    })
    .nullable(),
  brokenFiles: z.array(z.string()).describe("Files that a proof has broken at this moment."),
  problems: z.array(z.string()).describe("Why the last save of a decision file was not taken."),
  uncommitted: z.boolean().describe("A run's work, or a record, is not committed."),
  warnings: z.array(z.string()),
  spent: usageSchema.extend({ runMs: z.number() }),
  next: z.string().describe("The one next step, in words."),
});
export type SpecStatus = z.infer<typeof specStatusSchema>;

export const specDetailSchema = specStatusSchema.extend({
  path: z.string().describe("The absolute path of spec.md."),
  criteria: z.array(
    z.object({ id: z.string(), title: z.string(), verdict: z.enum([...verdicts, "unproven"]) }),
  ),
});
export type SpecDetail = z.infer<typeof specDetailSchema>;

const proofStepSchema = z.object({
  criterion: z.string(),
  source: z.enum(["builder", "verifier", "cross"]),
  step: z.enum(["green", "broken", "restored", "verdict"]),
  outcome: z.string().describe("`passed`, how the probe failed, or the verdict."),
});
export type ProofStep = z.infer<typeof proofStepSchema>;

export const streamMessageSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("event"),
    specId: z.string(),
    phase: z.enum(phases),
    event: eventSchema,
  }),
  z.object({
    kind: z.literal("activity"),
    specId: z.string(),
    run: z.string(),
    source: z.enum(["agent", "proof"]),
    text: z.string(),
    proof: proofStepSchema.optional(),
    usage: usageSchema.nullable().describe("The run's so far, where the agent reports it."),
  }),
  z.object({ kind: z.literal("status"), specId: z.string(), status: specStatusSchema }),
]);
export type StreamMessage = z.infer<typeof streamMessageSchema>;
