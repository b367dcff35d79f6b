import * as z from "zod";
import { fieldProblems } from "../../../machines/field-problems.js";
import { parseJson } from "../../../machines/json.js";
import { limits } from "../../../machines/limits.js";
import { Refusal } from "../../../machines/refusal.js";
import { readText } from "../../store/files.js";

const MOST_NODES = 1000;

const word = z.string().trim().toLowerCase();
const id = z.string().trim().min(1, "must not be empty");
const prose = z.string().trim().nullish();

export const modelHintSchema = word.pipe(z.enum(["premium", "balanced", "fast"]));

const nodeSchema = z.object({
  id,
  kind: word.min(1, "must not be empty"),
  agent: prose,
  model: prose,
  outputs: z.array(z.string().trim()).nullish(),
  metadata: z
    .object({
      description: prose,
      reason: prose,
      modelHint: modelHintSchema.nullish(),
      contract: z.object({ objective: prose }).nullish(),
    })
    .nullish(),
});

const shapeSchema = z.object({
  task: z.string().trim().min(1, "must not be empty"),
  order: z.array(id),
  parallelBatches: z
    .array(z.array(id))
    .max(MOST_NODES, `must not have more than ${MOST_NODES} batches`),
  nodes: z.array(nodeSchema).max(MOST_NODES, `must not have more than ${MOST_NODES} nodes`),
});

export type GraphNode = z.infer<typeof nodeSchema> & { details?: string };

/** A planner's execution graph. A spec adds what a planner's file has no place for. */
export interface Graph extends z.infer<typeof shapeSchema> {
  nodes: GraphNode[];
  /** A name for each batch. */
  phases?: string[];
  context?: string;
}

/** `tool` and `gate` nodes are the planner's own machinery, and no work for an agent. */
export const isTask = ({ kind }: GraphNode): boolean => kind !== "tool" && kind !== "gate";

export function readGraph(file: string): Graph {
  const text = readText(file, file, limits.documentBytes);
  if (text === null)
    throw new Refusal("NOT_FOUND", `There is no file ${file}.`, "Give the path of a graph's JSON.");
  return parseGraph(parseJson(text, file, "INVALID_GRAPH"), file);
}

export function parseGraph(value: unknown, file: string): Graph {
  const parsed = shapeSchema.safeParse(value);
  const problems = parsed.success ? referenceProblems(parsed.data) : fieldProblems(parsed.error);
  if (parsed.success && problems.length === 0) return parsed.data;
  throw new Refusal(
    "INVALID_GRAPH",
    problems.map((problem) => `${file}: ${problem}`).join("\n"),
    "Mend the graph, and try again. Its fields are task, order, parallelBatches and nodes.",
  );
}

/** A task that is listed twice would be done twice, and one that is not listed would be lost. */
function referenceProblems({ nodes, order, parallelBatches }: Graph): string[] {
  const ids = nodes.map((node) => node.id);
  const known = new Set(ids);
  const tasks = nodes.filter(isTask).map((node) => node.id);
  const lists = { nodes: ids, order, parallelBatches: parallelBatches.flat() };
  const problems = tasks.length > 0 ? [] : ["nodes: there is none that would become a task"];
  for (const [field, list] of Object.entries(lists)) {
    const seen = new Set<string>();
    for (const each of list) {
      if (!known.has(each)) problems.push(`${field}: "${each}" is not the id of a node`);
      else if (seen.has(each)) problems.push(`${field}: "${each}" is there twice`);
      seen.add(each);
    }
    for (const each of tasks) if (!seen.has(each)) problems.push(`${field}: "${each}" is missing`);
  }
  return problems.slice(0, 20);
}
