import { undecidedResult } from "../../machines/state.js";
import { Client, ifServed } from "../client/client.js";
import type { Project } from "../config/project.js";
import { ProjectView } from "../daemon/view/project-view.js";
import { queriesOf } from "../daemon/view/queries.js";

// Like the read-only commands, these ask the daemon where it serves, and never start one.

export async function status(project: Project, { id, all }: { id?: string; all?: boolean }) {
  if (!id) return specs(project, all);
  const served = await ifServed(new Client(project.socket).call("spec", { id }));
  return served ?? queriesOf(project).spec({ id });
}

const specs = async (project: Project, all?: boolean) =>
  (await ifServed(new Client(project.socket).call("specs", { all }))) ??
  queriesOf(project).specs({ all });

export const report = (project: Project, about: { id?: string }) =>
  queriesOf(project).report(about);

export async function openDecisions(project: Project) {
  const waiting = (await specs(project)).specs.filter(({ decisionFile }) => decisionFile);
  const view = new ProjectView(project);
  const decisions = waiting.flatMap(({ id, title, problems, next }) => {
    const spec = view.store.get(id);
    const file = spec && view.openDecision(spec);
    if (!file) return [];
    const open = file.questions.length > 0 ? undecidedResult(spec.state) : undefined;
    return {
      id,
      title,
      file: file.path,
      box: open ? "Submit" : "Approve",
      questions: file.questions,
      escalations: open?.escalations ?? [],
      findings: open?.findings ?? [],
      problems,
      forTheOwner: next,
    };
  });
  return { decisions };
}
