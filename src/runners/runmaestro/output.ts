import * as z from "zod";

// `maestro-cli --json` mixes log text into its JSON, and its builds differ in their fields.

const text = z.string().catch("");
const number = z.number().optional().catch(undefined);
const usageStats = z
  .object({
    inputTokens: number,
    outputTokens: number,
    cacheReadInputTokens: number,
    cacheCreationInputTokens: number,
    totalCostUsd: number,
  })
  .optional()
  .catch(undefined);
const success = z.boolean().catch(true);

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** The events that Maestro acts on. An odd field never hides one, least of all a halt or an error. */
const eventSchema = z.discriminatedUnion("type", [
  event("task_start", { timestamp: number }),
  event("task_complete", { document: text, success, summary: text, usageStats }),
  event("document_gated", { reason: text, artifact: text, line: number }),
  event("document_stalled", { reason: text }),
  event("halt", { reason: text }),
  event("error", { message: text, code: text }),
  event("complete", {
    success,
    totalTasksCompleted: number,
    totalCost: number,
    halted: z.boolean().catch(false),
    haltReason: text,
  }),
  event("goal_iteration_start", {}),
  event("goal_iteration_complete", { progress: number, rationale: text, usageStats }),
  event("goal_complete", { success, exitReason: text, exitDetail: text, totalCost: number }),
]);

export type RunEvent = z.infer<typeof eventSchema>;

export const eventIn = (line: string): RunEvent | undefined =>
  eventSchema.safeParse(jsonOf(line)).data;

function jsonOf(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch {
    return undefined;
  }
}

/** A value on one line, or an indented one that ends with a bracket in the first column. */
const VALUE = /^(?:[[{][^\n]*[\]}]|[[{]\r?\n(?:[ \t][^\n]*\n)*[\]}])[ \t]*$/gm;

/** The last JSON object or array among the lines of an answer. */
export const valueIn = (output: string): unknown =>
  (output.match(VALUE) ?? []).map(jsonOf).findLast((value) => value !== undefined);

const complaintSchema = z.union([
  z.object({ type: z.literal("error"), message: text }).transform(({ message }) => message),
  z.object({ error: z.string() }).transform(({ error }) => error),
  z.object({ success: z.literal(false) }).transform(() => ""),
]);

/** The message of an answer that reports a failure. */
export const complaintIn = (output: string): string | undefined =>
  complaintSchema.safeParse(valueIn(output)).data;
