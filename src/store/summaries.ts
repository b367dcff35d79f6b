import { join } from "node:path";
import { latestResult, type Result, type WorkflowState } from "../../machines/state.js";
import { version } from "../config/installation.js";
import { prepareStateDir, type Project } from "../config/project.js";
import { readBytes, writeAtomically } from "./files.js";
import type { History } from "./log-format.js";

/** What a list shows of a finished spec. */
export interface Summary extends Pick<WorkflowState, "title" | "phase" | "spent"> {
  /** Of the log that it was made from. */
  signature: string | null;
  movedAt: string;
  /** How the simplifier ended, if it did not do its work. */
  simplifier: (Pick<Result, "outcome" | "reason"> & { patch: string | null }) | null;
  /** What was proven, to tell whether it has changed since. */
  candidate: { fingerprints: Record<string, string | null>; contractHash?: string } | null;
  /** The files that follow from the log, and their signatures when they were last found whole. */
  files?: { names: string[]; key: string };
}

export function summarize({ state, events }: History, signature: string | null): Summary {
  const { title, phase, spent, finish } = state;
  const { outcome, reason } = latestResult(state, "simplifier") ?? {};
  const simplifier = finish && outcome && reason ? { outcome, reason, patch: finish.patch } : null;
  const candidate = finish && {
    fingerprints: finish.fingerprints,
    contractHash: state.approval?.contract.hash,
  };
  return {
    signature,
    candidate,
    title,
    phase,
    spent,
    movedAt: events.at(-1)?.at ?? "",
    simplifier,
  };
}

/** Of an unfinished spec it says only that its log, and perhaps its files, were found whole. */
type Entry = Summary | Pick<Summary, "signature" | "files">;

/** Spares a thousand finished logs their replay. It is only a cache: any entry may be lost or stale. */
export class Summaries {
  readonly #project: Project;
  #entries: Map<string, Entry> | undefined;
  #isChanged = false;

  constructor(project: Project) {
    this.#project = project;
  }

  get(id: string): Entry | undefined {
    return this.#all.get(id);
  }

  set(id: string, entry: Entry): void {
    this.#all.set(id, entry);
    this.#isChanged = true;
  }

  /** Whether the spec was finished when it was last looked at. */
  hasSummary(id: string): boolean {
    return "phase" in (this.get(id) ?? {});
  }

  dropSummary(id: string): void {
    if (!this.hasSummary(id)) return;
    this.#all.delete(id);
    this.#isChanged = true;
  }

  save(): void {
    if (!this.#isChanged) return;
    this.#isChanged = false;
    try {
      prepareStateDir(this.#project);
      writeAtomically(this.#path, JSON.stringify([...this.#all]));
    } catch {
      // On a full disk the answers are still right, only slower.
    }
  }

  get #all(): Map<string, Entry> {
    return (this.#entries ??= new Map(JSON.parse(readBytes(this.#path)?.toString() || "[]")));
  }

  get #path(): string {
    return join(this.#project.stateDir, `summaries-${version}.json`);
  }
}
