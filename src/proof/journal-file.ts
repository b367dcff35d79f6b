import { journalPath, type Project } from "../config/project.js";
import { readBytes } from "../store/files.js";
import type { Whereabouts } from "../workspace/breakage-watch.js";

/** What is broken right now, and how to undo it. It is on disk before the first byte changes. */
export interface Journal {
  specId: string;
  branch: string | null;
  /** What Git held of the files before they were broken. */
  whereabouts?: Whereabouts;
  /** Contents are in base64; null stands for no file. */
  files: {
    path: string;
    original: string | null;
    broken: string | null;
    mode: number;
    newFolders: string[];
  }[];
}

export const readJournal = (project: Project): Journal | null =>
  JSON.parse(readBytes(journalPath(project))?.toString() ?? "null");
