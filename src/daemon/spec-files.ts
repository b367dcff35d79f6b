import { approvalFile, decidedFiles, questionsFile } from "../store/decision-files.js";
import { sha256, signatureOf } from "../store/files.js";
import { projectionsOf, projectionWrites } from "../store/projections.js";
import type { SpecLog } from "../store/spec-log.js";
import { watchForGit } from "../workspace/repository.js";
import type { ProjectView } from "./view/project-view.js";

/** Brings a spec's folder in line with its log. It never overwrites what the owner has written. */
export function writeSpecFiles(view: ProjectView, spec: SpecLog): void {
  for (const write of missingWrites(view, spec)) write();
}

/**
 * The same, unless Git is at work. In the middle of a checkout the folder is half of one branch
 * and half of another, and a file that seems lost must not be written into the other branch.
 * Returns false where it has to be tried again.
 */
export function mendSpecFiles(view: ProjectView, spec: SpecLog): boolean {
  const { summary } = spec;
  if (summary?.files && summary.files.key === keyOf(spec, summary.files.names)) return true;

  const hasGitStirred = watchForGit(view.now.repository);
  if (!view.store.get(spec.id)) return true;
  const writes = missingWrites(view, spec);
  if (writes.length > 0 && (hasGitStirred() || view.refresh().now.gitBusy)) return false;
  if (spec.differsFromDisk) return true;
  for (const write of writes) write();

  if (summary) {
    const names = [
      ...projectionsOf(spec).keys(),
      ...decidedFiles(spec).map(({ file }) => file.file),
    ];
    view.store.summaries.set(spec.id, { ...summary, files: { names, key: keyOf(spec, names) } });
  }
  return true;
}

const keyOf = ({ folder }: SpecLog, names: string[]) =>
  sha256(names.map((name) => signatureOf(`${folder}/${name}`)).join()).slice(0, 16);

function missingWrites(view: ProjectView, spec: SpecLog): (() => void)[] {
  const writes = projectionWrites(spec);
  if (spec.history.torn !== null) writes.push(() => spec.replace(spec.history.lines));

  for (const { file, answers } of decidedFiles(spec)) {
    if (!file.signature || file.isUntouched) writes.push(() => file.fill(answers));
  }
  const approval = approvalFile(spec);
  const needsApproval = view.openDecision(spec)?.name === approval.name;
  for (const file of [questionsFile(spec), needsApproval && approval]) {
    if (file && !file.signature) writes.push(() => file.provide());
  }
  // An approval file is withdrawn when the edit that opened it is.
  if (!needsApproval && spec.state.phase !== "abandoned" && approval.isUntouched)
    writes.push(() => approval.discard());
  return writes;
}
