import type { Project } from "../../config/project.js";
import type { InputOf, OutputOf } from "../../protocol/contracts.js";
import { ProjectView } from "./project-view.js";
import { Queries } from "./queries.js";

export type Reading = "specs" | "spec" | "wait" | "log" | "report" | "brief";

/** What the daemon would answer, where none is running. */
export function answerFromLogs<Name extends Reading>(
  project: Project,
  name: Name,
  input: InputOf<Name>,
): OutputOf<Name> {
  const view = new ProjectView(project);
  // Without a daemon nothing moves, so there is nothing to wait for.
  const query = name === "wait" ? "spec" : (name as Exclude<Reading, "wait">);
  const answer = new Queries(view)[query](input);
  view.store.summaries.save();
  return answer as OutputOf<Name>;
}
