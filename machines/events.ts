import * as z from "zod";
import { contractSchema, criterionSchema } from "./contract.js";
import { evidenceSchema } from "./evidence.js";
import { escalationSchema, findingSchema, handoffSchema, roles } from "./handoff.js";
import { LOG_VERSION } from "./log-version.js";

export const answerSchema = z.strictObject({
  id: z.string().describe("The question, such as E1 or F2."),
  choice: z.string(),
  reason: z.string().default(""),
});
export type Answer = z.infer<typeof answerSchema>;

const changeSchema = z.object({
  path: z.string(),
  before: z.string().nullable().describe("The content's id, or null where there was no file."),
  after: z.string().nullable(),
});
export type Change = z.infer<typeof changeSchema>;

export const usageSchema = z.object({
  tokens: z.number(),
  cost: z.number().describe("US dollars."),
});
export type Usage = z.infer<typeof usageSchema>;

/** What a run changed and spent, however it ended. */
const accountSchema = z.object({ changes: z.array(changeSchema), usage: usageSchema.nullable() });
export type Account = z.infer<typeof accountSchema>;

const envelope = {
  v: z.literal(LOG_VERSION),
  seq: z.number().int().positive(),
  at: z.iso.datetime(),
  actor: z.enum(["owner", "daemon", ...roles]),
  prev: z.string().nullable().describe("SHA-256 of the line before, without its line end."),
  sum: z.string().describe("Checksum of the other fields but `seq` and `prev`."),
};

const event = <Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  meaning: string,
  shape: Shape,
) => z.object({ ...envelope, type: z.literal(type), ...shape }).describe(meaning);

// These names become file names, so a log from elsewhere must not be able to choose others.
const run = z.string().regex(/^[BVS]\d+$/);
const approval = z.string().regex(/^A\d+$/);
const paths = z.array(z.string());
const account = accountSchema;
const evidence = evidenceSchema;
const answers = z.array(answerSchema);

export const eventSchema = z.discriminatedUnion("type", [
  event("spec-created", "The owner began a draft.", { title: z.string() }),
  event("spec-approved", "The owner approved exactly this contract.", {
    approval,
    title: z.string(),
    contract: contractSchema,
    criteria: z.array(criterionSchema),
    keep: z.boolean().describe("The phase stays as it was."),
  }),
  event("spec-held", "The next run cannot start until the owner asks for it.", {
    code: z.enum(["checkout-busy", "dirty-tree", "run-failed"]),
    message: z.string(),
  }),
  event("spec-paused", "The owner paused the spec.", {}),
  event("run-requested", "The owner asked for the next run.", {
    include: z.boolean().describe("Uncommitted product changes become part of the work."),
  }),
  event("run-started", "An agent began.", {
    run,
    role: z.enum(roles),
    agent: z.string(),
    model: z.string().nullable(),
    notices: z.array(z.string()).describe("Where the agent differs from what was configured."),
    maxAttempts: z.number().int().positive(),
    branch: z.string().nullable(),
    head: z.string().nullable().describe("The commit that was checked out."),
    tree: z.string().describe("The product tree that the run's changes are measured from."),
    briefing: z
      .object({
        agentsFiles: paths,
        checks: z.array(z.string()),
        files: paths.describe("The simplifier's."),
      })
      .describe("What the brief tells beyond the rest of the log."),
  }),
  event("run-resumed", "A new daemon took up the run.", { run, afterCrash: z.boolean() }),
  event("product-rechecked", "The checks and the builder's proofs ran on a changed product.", {
    evidence,
  }),
  event("handoff-submitted", "An agent made its claim.", { run, handoff: handoffSchema }),
  event("attempt-rejected", "The claim did not hold up, and the agent tries again.", {
    run,
    evidence,
    counted: z.boolean().describe("False where a Git hook rewrote files under the claim."),
  }),
  event("build-completed", "The builder's claim held up.", { run, evidence, account }),
  event("build-escalated", "The builder, or the daemon for it, has questions for the owner.", {
    run,
    escalations: z.array(escalationSchema),
    evidence: evidence.nullable(),
    account,
  }),
  event("escalations-decided", "The owner answered every escalation.", { run, answers }),
  event("verification-completed", "The verifier's claim was judged.", {
    run,
    evidence,
    findings: z.array(findingSchema),
    account,
  }),
  event("findings-decided", "The owner answered every finding.", { run, answers }),
  event("product-changed", "The product is no longer the one that was verified.", {
    tree: z.string(),
  }),
  event("simplification-completed", "The candidate is final.", {
    run,
    outcome: z.enum(["done", "undone", "skipped"]),
    reason: z.string().nullable(),
    patch: z.string().nullable().describe("The locally saved file that holds the undone edits."),
    evidence: evidence.nullable().describe("Null where the verified candidate stands."),
    fingerprints: z.record(z.string(), z.string().nullable()).describe("Of each changed file."),
    account,
  }),
  event("run-failed", "The run ended with no result.", { run, message: z.string(), account }),
  event("run-stopped", "The run was ended from outside.", { run, account }),
  event("spec-reopened", "The owner reopened a finished spec.", {
    note: z.string().nullable().describe("For the builder; null asks only for verification."),
  }),
  event("spec-abandoned", "The owner gave the spec up.", {}),
]);

/** One line of `events.jsonl`. */
export type LoggedEvent = z.infer<typeof eventSchema>;

type WithoutEnvelope<Event> = Event extends unknown ? Omit<Event, keyof typeof envelope> : never;

/** An event as `decide` returns it, before the log gives it a place and a time. */
export type WorkflowEvent = WithoutEnvelope<LoggedEvent>;

export type EventOf<Type extends WorkflowEvent["type"]> = Extract<WorkflowEvent, { type: Type }>;
