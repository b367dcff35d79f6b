import { join } from "node:path";
import type { Criterion } from "../../../machines/contract.js";
import { limits } from "../../../machines/limits.js";
import { Refusal } from "../../../machines/refusal.js";
import { criteriaOf } from "../../../machines/state.js";
import { parseSpec } from "../../documents/spec.js";
import { listProblems } from "../../documents/text.js";
import { SPEC_FILE } from "../../store/contract-files.js";
import { readText } from "../../store/files.js";
import type { SpecLog } from "../../store/spec-log.js";
import type { Graph } from "./graph.js";

const HANDOFF =
  "Hand off: run `maestro brief`, check the work against it, and pipe the handoff JSON that it describes to `maestro handoff -`. If that is refused, mend what the message names and submit it again.";

/** A task for each criterion, then the handoff. Once a spec is approved, that text is the one. */
export function graphOfSpec(spec: SpecLog): Graph {
  if (spec.damage) throw spec.damage;
  const { state } = spec;
  const { title, criteria } =
    state.phase === "drafting-spec" || !state.approval
      ? readDraft(spec)
      : { title: state.title, criteria: criteriaOf(state) };
  const task = title ?? state.title ?? spec.id;
  const ids = criteria.map(({ id }) => id);
  return {
    task,
    context: `${task}. Read ${spec.nameOf(SPEC_FILE)} first, and build what it says and nothing else, with a test for each criterion.`,
    order: [...ids, "handoff"],
    parallelBatches: [ids, ["handoff"]],
    phases: ["build", "handoff"],
    nodes: [
      ...criteria.map(({ id, title: what, body }) => ({
        id,
        kind: "agent",
        details: body,
        metadata: { description: `${id}: ${what}` },
      })),
      { id: "handoff", kind: "agent", metadata: { description: HANDOFF } },
    ],
  };
}

function readDraft(spec: SpecLog): { title: string | null; criteria: Criterion[] } {
  const name = spec.nameOf(SPEC_FILE);
  const text = readText(join(spec.folder, SPEC_FILE), name, limits.documentBytes);
  if (text === null) throw new Refusal("NOT_FOUND", `${name} is missing.`, "Put it back.");
  const parsed = parseSpec(text);
  if (parsed.problems.length === 0) return parsed;
  throw new Refusal(
    "INVALID_SPEC",
    listProblems(name, parsed.problems),
    "Mend the spec, and try again.",
  );
}
