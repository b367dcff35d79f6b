import { join, relative, resolve } from "node:path";
import { Refusal } from "../../../../machines/refusal.js";
import { readTrust } from "../../../config/trust.js";
import { count } from "../../../documents/text.js";
import { shellWord } from "../../../process/shell-word.js";
import { exportGraph } from "../../../runners/runmaestro/export.js";
import { readGraph, type Graph } from "../../../runners/runmaestro/graph.js";
import { keepOutOfProduct, PLAYBOOKS, writePlan } from "../../../runners/runmaestro/plan-files.js";
import { graphOfSpec } from "../../../runners/runmaestro/spec-graph.js";
import { pathWithin } from "../../../store/files.js";
import { SpecStore } from "../../../store/spec-store.js";
import { refuseInsideRun } from "../../access.js";
import { result, type Handler, type Invocation } from "../../command.js";
import { columns } from "../../terminal.js";

export const plan: Handler = async (call) => {
  refuseInsideRun();
  const { project, option, flag } = call;
  const [out, isSpec] = [option("out"), option("graph") === undefined];
  const exported = exportGraph(graphOf(call));
  // A symlink on the way may have arrived through Git, and would lead the files anywhere.
  const folder = out
    ? resolve(out)
    : resolve(pathWithin(project.root, join(PLAYBOOKS, exported.slug, "01.md")), "..");
  const saved = writePlan(project, exported, folder, flag("force"));
  if (isSpec && !out) keepOutOfProduct(folder);

  const run = `\`maestro runmaestro run ${shellWord(relative(".", folder) || ".")} --agent ID\``;
  return result({
    json: {
      slug: exported.slug,
      folder,
      documents: exported.documents.map(({ name, tasks }) => ({ path: join(folder, name), tasks })),
      saved,
    },
    text: (safe) =>
      [
        `Wrote ${count(safe.documents.length, "document")}:`,
        columns(
          safe.documents.map(({ path, tasks }) => [relative(".", path), count(tasks, "task")]),
        ),
        ...safe.saved.map((path) => `An earlier version is kept as ${path}`),
      ].join("\n"),
    next: isSpec
      ? `With the spec approved and \`builder: { agent: "external" }\` in the config, start the work with ${run}.`
      : `Start the work with ${run}.`,
  });
};

function graphOf({ project, args: [id], option }: Invocation): Graph {
  const file = option("graph");
  if (file !== undefined && id)
    throw new Refusal(
      "USAGE",
      "Give a spec or --graph, not both.",
      "See `maestro runmaestro plan --help`.",
    );
  if (file !== undefined) return readGraph(file);
  const store = new SpecStore(project, readTrust(project).specDirectory);
  return graphOfSpec(store.find(id, ({ isOpen }) => isOpen));
}
