import type { Project } from "../config/project.js";
import { specNotes } from "../store/notes.js";
import { whereCaught } from "../workspace/breakage-watch.js";
import { openGit } from "../workspace/open-checkout.js";
import { readJournal } from "./journal-file.js";
import { plannedFilesOf, restoreBreakage } from "./journal.js";

/**
 * Undoes the breakage of a proof that died. Nobody is listening then, so what the owner must hear
 * is also noted for `status`. The caller holds the checkout's lock.
 */
export async function recoverBreakage(project: Project): Promise<string[]> {
  const journal = readJournal(project);
  if (!journal) return [];
  const troubles = restoreBreakage(project);
  const git = openGit(project, process.env);
  const caught =
    git &&
    journal.whereabouts &&
    (await whereCaught(git, plannedFilesOf(journal), journal.whereabouts));
  if (caught) troubles.unshift(caught);
  if (troubles.length > 0)
    specNotes({ project, id: journal.specId }).update({
      notice: `A proof was interrupted. ${troubles.join(" ")}`,
    });
  return troubles;
}
