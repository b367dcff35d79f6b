import { undecidedResult } from "../../machines/state.js";
import type { Project } from "../config/project.js";
import { ProjectView } from "../daemon/view/project-view.js";
import { ask } from "../daemon/view/ask.js";

export const status = (project: Project, { id, all }: { id?: string; all?: boolean }) =>
  id ? ask(project, "spec", { id }) : ask(project, "specs", { all });

export const report = (project: Project, about: { id?: string }) => ask(project, "report", about);

export async function openDecisions(project: Project) {
  const waiting = (await ask(project, "specs", {})).specs.filter(
    ({ decisionFile }) => decisionFile,
  );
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
