import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../config/project.js";
import { readBytes, writeAtomically } from "./files.js";

// Facts about this checkout alone, which must not travel with the log. They are not workflow
// state: without them a spec is paused until the owner runs it, and that is all.

export interface Left {
  tree: string;
  message?: string;
  /** Files that changed while a probe ran. They may be the owner's, or hold a breakage. */
  except?: string[];
}

export interface SpecNotes {
  /** The last line of the log as this checkout left it; two of them while an append is under way. */
  heads?: (string | null)[];
  branch?: string | null;
  /** Records wait to be committed, on this branch. */
  uncommitted?: { branch: string | null };
  /** Why the last try at that failed. While it is set, nothing tries again. */
  commitProblem?: string;
  /** The product as a run left it, and the commit that is still to be made of it. */
  left?: Left;
  /** The signature of each decision file as it was last judged, by name. */
  judged?: Record<string, string>;
  /** Something that the owner must hear. `status` shows it until their next command for the spec. */
  notice?: string;
  /** The daemon was stopped during the run, and did not crash. */
  suspended?: boolean;
}

export interface CheckoutNotes {
  /** The spec that ran last, by branch. */
  lastRun?: Record<string, string>;
  /** Untracked files that probes and checks created. They are left alone, and are not product. */
  byproducts?: string[];
  /** The same of `maestro prove`. The owner is at work then, so a run does not overlook these. */
  proveByproducts?: string[];
  /** Handoffs that were submitted from files in the project. */
  handoffFiles?: string[];
}

export class Notes<Facts extends object> {
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  read(): Partial<Facts> {
    // Notes are not synced, so a power cut can leave an empty file.
    return JSON.parse(readBytes(this.#path)?.toString() || "{}");
  }

  clear(): void {
    rmSync(this.#path, { force: true });
  }

  update(facts: Partial<Facts>): void {
    writeAtomically(this.#path, JSON.stringify({ ...this.read(), ...facts }));
  }
}

export const specNotes = ({ project, id }: { project: Project; id: string }): Notes<SpecNotes> =>
  new Notes(`${project.stateDir}/specs/${id}.json`);

/** The specs that have notes. Those of a finished spec are dropped once nothing is left to do. */
export function notedIds({ stateDir }: Project): string[] {
  const folder = `${stateDir}/specs`;
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap(
    (name) => /^(.*)\.json$/.exec(name)?.[1] ?? [],
  );
}

export const checkoutNotes = ({ stateDir }: Project): Notes<CheckoutNotes> =>
  new Notes(join(stateDir, "checkout.json"));
