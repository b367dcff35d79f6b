import { Client, ifServed } from "../../client/client.js";
import type { Project } from "../../config/project.js";
import type { InputOf, OutputOf } from "../../protocol/contracts.js";

type Reading = "specs" | "spec" | "wait" | "log" | "report" | "brief";

/** Asks the daemon if it serves, and otherwise reads the logs. It never starts one. */
export async function ask<Name extends Reading>(
  project: Project,
  name: Name,
  input: InputOf<Name>,
): Promise<OutputOf<Name>> {
  const served = await ifServed(new Client(project.socket).call(name, input));
  if (served) return served;

  const [{ Queries }, { ProjectView }] = await Promise.all([
    import("./queries.js"),
    import("./project-view.js"),
  ]);
  const view = new ProjectView(project);
  // Without a daemon nothing moves, so there is nothing to wait for.
  const answer = new Queries(view)[name === "wait" ? "spec" : (name as Exclude<Reading, "wait">)](
    input,
  );
  view.store.summaries.save();
  return answer as OutputOf<Name>;
}
