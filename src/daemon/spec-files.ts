import { approvalFile, decidedFiles, questionsFile } from "../store/decision-files.js";
import { writeProjections } from "../store/projections.js";
import type { SpecLog } from "../store/spec-log.js";
import type { ProjectView } from "./view/project-view.js";

/** Brings a spec's folder in line with its log. It never overwrites what the owner has written. */
export function writeSpecFiles(view: ProjectView, spec: SpecLog): void {
  if (spec.history.torn !== null) spec.replace(spec.history.lines);
  writeProjections(spec);

  for (const { file, answers } of decidedFiles(spec)) {
    if (file.isUntouched) file.fill(answers);
    else file.provide(answers);
  }
  questionsFile(spec)?.provide();

  // An approval file is withdrawn when the edit that opened it is.
  const approval = approvalFile(spec);
  if (view.openDecision(spec)?.name === approval.name) approval.provide();
  else if (spec.state.phase !== "abandoned" && approval.isUntouched) approval.discard();
}
