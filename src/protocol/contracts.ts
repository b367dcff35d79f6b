import * as z from "zod";
import defer * as events from "../../machines/events.js";
import defer * as handoffs from "../../machines/handoff.js";
import { limits } from "../../machines/limits.js";
import type { Operation } from "./endpoints.js";
import defer * as status from "./status.js";

const id = z
  .string()
  .optional()
  .describe("An id, a unique part of one, or - for the only spec that fits.");
const env = z
  .record(z.string(), z.string().optional())
  .optional()
  .describe("The environment for agents and probes from now on. It is kept in memory only.");
const flag = z.union([z.boolean(), z.stringbool()]).default(false);
const nothing = z.strictObject({});

/** The daemon checks only inputs, so it builds the outputs when it is asked to describe them. */
const contract = <Input extends z.ZodObject, Output extends z.ZodType>(
  summary: string,
  input: Input,
  output: () => Output,
) => ({ summary, input, output });

/** A call about one spec. */
const about = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject({ id, ...shape });

/** The input of a call is its path's `id`, with its query (GET) or its JSON body (POST). */
export const contracts = {
  daemon: contract("The daemon itself", nothing, () =>
    status.daemonSchema.extend({ version: z.string(), root: z.string(), busy: z.boolean() }),
  ),
  stop: contract("Stop the daemon; the next one resumes a run that is under way", nothing, () =>
    z.object({ pid: z.number() }),
  ),
  refresh: contract(
    "Read the trust record, the logs and the decision files again",
    nothing,
    () => nothing,
  ),
  specs: contract(
    "Unfinished specs and the latest finished one, or all",
    z.strictObject({ all: flag }),
    () => z.object({ daemon: status.daemonSchema, specs: z.array(status.specStatusSchema) }),
  ),
  create: contract(
    "Begin a draft",
    z.strictObject({
      title: z.string().trim().min(1, "must not be empty").max(limits.titleLength),
      text: z.string().optional().describe("The text of spec.md, instead of the template."),
    }),
    () => z.object({ id: z.string(), path: z.string() }),
  ),
  spec: contract("One spec, with its criteria", about({}), () => status.specDetailSchema),
  wait: contract(
    "Answer once the spec is finished, held or waits for a person, and its commits are made",
    about({ timeoutSeconds: z.coerce.number<number>().min(0).max(2_000_000).optional() }),
    () => status.specDetailSchema,
  ),
  log: contract("The spec's events", about({}), () =>
    z.object({ id: z.string(), events: z.array(events.eventSchema), next: z.string() }),
  ),
  report: contract("The report, as Markdown and on request as a page", about({ html: flag }), () =>
    z.object({
      id: z.string(),
      markdown: z.string(),
      html: z.string().optional(),
      next: z.string(),
    }),
  ),
  approve: contract(
    "Approve the contract as it is on disk",
    about({
      keep: flag,
      env,
      contractHash: z.string().optional().describe("Refuse unless the contract has this hash."),
    }),
    () => status.specDetailSchema,
  ),
  run: contract(
    "Clear the hold, and start the next run",
    about({ include: flag, env }),
    () => status.specDetailSchema,
  ),
  decide: contract(
    "Answer every open escalation or finding",
    about({
      answers: z
        .array(z.lazy(() => events.answerSchema))
        .max(1000)
        .optional()
        .describe("Left out, the decision file is submitted."),
      run: z
        .string()
        .optional()
        .describe("Refuse unless the open questions are this run's, such as V2."),
      env,
    }),
    () => status.specDetailSchema,
  ),
  pause: contract(
    "Stop the agent and commit what there is",
    about({}),
    () => status.specDetailSchema,
  ),
  reopen: contract(
    "Send a finished spec back to the builder with a note, or to the verifier without one",
    about({ note: z.string().trim().min(1, "must not be empty").optional(), env }),
    () => status.specDetailSchema,
  ),
  abandon: contract("Give up an unfinished spec", about({}), () => status.specDetailSchema),
  repair: contract(
    "Mend a damaged log, and save the rest",
    about({ side: z.enum(["ours", "theirs"]).optional() }),
    () =>
      status.specDetailSchema.extend({
        saved: z.string().nullable().describe("Where the damaged file is kept."),
      }),
  ),
  brief: contract("The brief of the run under way", about({}), () =>
    z.object({
      id: z.string(),
      run: z.string(),
      role: z.enum(handoffs.roles),
      attempt: z.number(),
      brief: z.string(),
    }),
  ),
  handoff: contract(
    "Submit the claim of the run under way",
    about({
      handoff: z.unknown().describe("A BuilderHandoff, VerifierHandoff or SimplifierHandoff."),
      file: z
        .string()
        .optional()
        .describe("Where it was read from. An untracked file there is not taken for product."),
    }),
    () => z.object({ id: z.string(), run: z.string(), attempt: z.number() }),
  ),
} satisfies Record<Operation, unknown>;

/** What a client gives, what the daemon makes of it, and what comes back. */
export type InputOf<Name extends Operation> = z.input<(typeof contracts)[Name]["input"]>;
export type RequestOf<Name extends Operation> = z.output<(typeof contracts)[Name]["input"]>;
export type OutputOf<Name extends Operation> = z.output<
  ReturnType<(typeof contracts)[Name]["output"]>
>;
