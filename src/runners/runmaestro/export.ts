import { slugOf } from "../../documents/spec-id.js";
import { sha256 } from "../../store/files.js";
import { isTask, modelHintSchema, type Graph, type GraphNode } from "./graph.js";
import { renderDocument, type Task } from "./markup.js";

const TIERS = { premium: "high", balanced: "medium", fast: "low" } as const;

export interface Plan {
  slug: string;
  documents: { name: string; text: string; tasks: number }[];
}

/** One Auto Run document for each batch that has a task. */
export function exportGraph(graph: Graph): Plan {
  // A title with no Latin letter still needs a folder of its own.
  const slug = slugOf(graph.task) || `plan-${sha256(graph.task).slice(0, 8)}`;
  const byId = new Map(graph.nodes.filter(isTask).map((node) => [node.id, node]));
  const ordered = graph.order.flatMap((id) => byId.get(id) ?? []);
  const batches = graph.parallelBatches
    .map((ids, index) => ({ ids: new Set(ids), name: graph.phases?.[index] }))
    .map(({ ids, name }) => ({ name, nodes: ordered.filter(({ id }) => ids.has(id)) }))
    .filter(({ nodes }) => nodes.length > 0);
  const digits = Math.max(2, String(batches.length).length);

  const documents = batches.map(({ name, nodes }, index) => {
    const phase = name ?? (slugOf(nodes.map(({ id }) => id).join(" ")) || "phase");
    const context = graph.context ?? graph.task;
    return {
      name: `${String(index + 1).padStart(digits, "0")}-${phase}.md`,
      text: renderDocument({ slug, phase, context, tasks: nodes.map(taskOf) }),
      tasks: nodes.length,
    };
  });
  return { slug, documents };
}

function taskOf({ id, kind, agent, model, outputs, metadata, details }: GraphNode): Task {
  const name = metadata?.description || metadata?.contract?.objective || id;
  // `model` holds either a hint or the name of a model, which RunMaestro's marker cannot carry.
  const hint = metadata?.modelHint ?? modelHintSchema.safeParse(model).data;
  return {
    name,
    details,
    model: hint && { tier: TIERS[hint], reason: agent ?? undefined },
    approval:
      kind === "approval"
        ? { reason: metadata?.reason || name, artifact: outputs?.[0] }
        : undefined,
  };
}
