import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { journalPath, type Project } from "../config/project.js";
import { readBytes, signatureOf, writeAtomically } from "../store/files.js";
import { saveAside } from "../store/saved.js";
import type { Whereabouts } from "../workspace/breakage-watch.js";
import { currentBranch, findRepository } from "../workspace/repository.js";
import { sameBytes, type PlannedFile } from "./breakage.js";
import { modifiedAt, stampAsNew } from "./file-times.js";
import { readJournal, type Journal } from "./journal-file.js";

// Whoever calls these holds the checkout's lock.

export function applyBreakage(
  project: Project,
  specId: string,
  files: PlannedFile[],
  whereabouts?: Whereabouts,
): void {
  const journal: Journal = {
    specId,
    whereabouts,
    branch: currentBranch(findRepository(project.root)),
    files: files.map((file) => ({
      ...file,
      original: file.original?.toString("base64") ?? null,
      broken: file.broken?.toString("base64") ?? null,
    })),
  };
  writeAtomically(journalPath(project), JSON.stringify(journal), { durable: true });
  for (const { path, broken, mode } of files) put(join(project.root, path), broken, mode);
}

/** Undoes the journal's breakage, if there is one. Returns a sentence for each file that someone changed meanwhile. */
export function restoreBreakage(project: Project): string[] {
  const journal = readJournal(project);
  if (!journal) return [];
  const isSameBranch = journal.branch === currentBranch(findRepository(project.root));
  const conflicts = plannedFilesOf(journal).flatMap(
    (file) => restoreFile(project, file, isSameBranch) ?? [],
  );
  rmSync(journalPath(project));
  return conflicts;
}

export const plannedFilesOf = ({ files }: Journal): PlannedFile[] =>
  files.map((file) => ({ ...file, original: decode(file.original), broken: decode(file.broken) }));

const decode = (base64: string | null) => (base64 === null ? null : Buffer.from(base64, "base64"));

function restoreFile(
  project: Project,
  file: PlannedFile,
  isSameBranch: boolean,
): string | undefined {
  const { path, original, broken, mode, newFolders } = file;
  const target = join(project.root, path);
  const current = readBytes(target);
  const changed = `${path} was changed while a proof had it broken.`;
  let conflict: string | undefined;

  if (!sameBytes(current, broken) && !sameBytes(current, original)) {
    const isFolder = lstatSync(target, { throwIfNoEntry: false })?.isDirectory();
    if (!isSameBranch || isFolder || (current && isFreeOfBreakage(current, file))) {
      return `${changed} It is left as it is${original ? `; the version from before the proof is in ${saveAside(project, path, original)}` : ""}.`;
    }
    conflict = `${changed} It is back as it was before the proof${current ? `; the changed version is in ${saveAside(project, path, current)}` : ""}.`;
  }
  put(target, original, mode);
  for (const folder of newFolders.map((each) => join(project.root, each))) {
    if (signatureOf(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  }
  return conflict;
}

/** An editor that had the file open from before saves its edits on top of the unbroken text. */
function isFreeOfBreakage(current: Buffer, { original, broken }: PlannedFile): boolean {
  const tally = (bytes: Buffer | null) => {
    const counts = new Map<string, number>();
    for (const line of bytes?.toString("latin1").split("\n") ?? [])
      counts.set(line, (counts.get(line) ?? 0) + 1);
    return counts;
  };
  const [now, before, under] = [tally(current), tally(original), tally(broken)];
  const telling = [...before.keys(), ...under.keys()].filter(
    (line) => before.get(line) !== under.get(line),
  );
  return telling.length > 0 && telling.every((line) => now.get(line) === before.get(line));
}

/** Writes in place, so that hard links, ownership and extended attributes stay. */
function put(target: string, content: Buffer | null, mode: number): void {
  const formerTime = modifiedAt(target);
  const stats = lstatSync(target, { throwIfNoEntry: false });
  if (!content || stats?.isSymbolicLink()) rmSync(target, { force: true });
  else if (stats && !(stats.mode & 0o200)) chmodSync(target, stats.mode | 0o200);
  if (!content) return;
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, content, { flush: true });
  chmodSync(target, mode);
  stampAsNew(target, formerTime);
}
