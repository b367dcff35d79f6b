import { approvalFile, decidedFiles, questionsFile } from "../store/decision-files.js";
import { sha256, signatureOf } from "../store/files.js";
import { projectionsOf, projectionWrites } from "../store/projections.js";
import type { SpecLog } from "../store/spec-log.js";
import { watchForGit } from "../workspace/repository.js";
import type { ProjectView } from "./view/project-view.js";

type Write = () => void;

/** Brings a spec's folder in line with its log. It never overwrites what the owner has written. */
export function writeSpecFiles(view: ProjectView, spec: SpecLog): void {
  for (const write of [...recordWrites(spec), ...openFileWrites(view, spec)]) write();
}

/**
 * The same, unless Git is at work. In the middle of a checkout the folder is half of one branch
 * and half of another, and a file that seems lost must not be written into the other branch.
 * Returns false where it has to be tried again.
 */
export function mendSpecFiles(view: ProjectView, spec: SpecLog): boolean {
  const { summaries } = view.store;
  const { summary } = spec;
  const known = summaries.get(spec.id);
  const files = known?.signature === spec.signature ? known.files : undefined;
  const areRecordsWhole = files && files.key === keyOf(spec, files.names);
  if (areRecordsWhole && summary) return true;

  const hasGitStirred = watchForGit(view.now.repository);
  if (!view.store.get(spec.id)) return true;
  // Taken first, so that a change made during the comparison shows in the next key.
  const compared = areRecordsWhole ? undefined : recordFilesOf(spec);
  const writes = [...(areRecordsWhole ? [] : recordWrites(spec)), ...openFileWrites(view, spec)];
  if (writes.length > 0 && (hasGitStirred() || view.refresh().now.gitBusy)) return false;
  if (spec.differsFromDisk) return true;
  for (const write of writes) write();

  const entry = summaries.get(spec.id);
  if (compared && writes.length === 0 && entry?.signature === spec.signature)
    summaries.set(spec.id, { ...entry, files: compared });
  return true;
}

function recordFilesOf(spec: SpecLog): { names: string[]; key: string } {
  const names = [...projectionsOf(spec).keys(), ...decidedFiles(spec).map(({ file }) => file.file)];
  return { names, key: keyOf(spec, names) };
}

const keyOf = ({ folder }: SpecLog, names: string[]) =>
  sha256(names.map((name) => signatureOf(`${folder}/${name}`)).join()).slice(0, 16);

/** For the files that follow from the log alone. */
function recordWrites(spec: SpecLog): Write[] {
  const writes = projectionWrites(spec);
  if (spec.history.torn !== null) writes.push(() => spec.replace(spec.history.lines));
  for (const { file, answers } of decidedFiles(spec)) {
    if (!file.signature || file.isUntouched) writes.push(() => file.fill(answers));
  }
  return writes;
}

/** For the decision files that wait for the owner. */
function openFileWrites(view: ProjectView, spec: SpecLog): Write[] {
  const writes: Write[] = [];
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
