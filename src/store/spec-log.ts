import {
  closeSync,
  constants,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import type { LoggedEvent } from "../../machines/events.js";
import { isFinished, type Phase } from "../../machines/phases.js";
import { Refusal } from "../../machines/refusal.js";
import type { WorkflowState } from "../../machines/state.js";
import type { Project } from "../config/project.js";
import { readBytes, signatureOf, syncFolder, writeAtomically } from "./files.js";
import { replay, textOf, type History, type Replay } from "./log-format.js";
import { saveAside } from "./saved.js";
import { summarize, type Summaries, type Summary } from "./summaries.js";

export const LOG_FILE = "events.jsonl";

/** One spec's log. Every write is synchronous, so no reader in this process sees half of one. */
export class SpecLog {
  readonly project: Project;
  readonly id: string;
  readonly folder: string;
  readonly path: string;
  /** While set, this copy outranks the file: a run is under way, and its agent could edit it. */
  pinned = false;

  readonly #summaries: Summaries;
  #replay: Replay | undefined;
  /** Of the file when it was last looked at or written. */
  #signature: string | null = null;
  /** Whether the file was then exactly its valid lines, and so can be appended to. */
  #isWhole = true;

  constructor(project: Project, id: string, folder: string, summaries: Summaries) {
    this.#summaries = summaries;
    this.project = project;
    this.id = id;
    this.folder = folder;
    this.path = `${folder}/${LOG_FILE}`;
  }

  get history(): Replay {
    if (this.#replay) return this.#replay;
    this.#signature = signatureOf(this.path);
    const text = this.readFile();
    const wasWhole =
      this.#summaries.get(this.id)?.signature === this.#signature && !this.differsFromDisk;
    this.#replay = replay(text, { wasWhole });
    this.#isWhole = this.#replay.torn === null && (text === "" || /\}\r?\n$/.test(text.slice(-3)));
    if (!wasWhole && this.#isWhole && !this.#replay.damage)
      this.#summaries.set(this.id, { signature: this.#signature });
    return this.#replay;
  }

  get state(): WorkflowState {
    return this.history.state;
  }

  /** Only a finished spec with a whole log has one. Asking for it seldom takes a replay. */
  get summary(): Summary | undefined {
    const known = this.#summaries.get(this.id);
    if (known?.signature === this.#signature && "phase" in known) return known;
    const { history } = this;
    if (history.damage || !isFinished(history.state.phase)) {
      this.#summaries.dropSummary(this.id);
      return undefined;
    }
    const summary = summarize(history, this.#signature);
    this.#summaries.set(this.id, summary);
    return summary;
  }

  get phase(): Phase {
    return (this.summary ?? this.state).phase;
  }

  get isOpen(): boolean {
    return !isFinished(this.phase);
  }

  /** Changes whenever the log does. */
  get signature(): string | null {
    return this.#signature;
  }

  get events(): LoggedEvent[] {
    return this.history.events;
  }

  /** A file of this spec as messages name it: from the project root. */
  nameOf(file = ""): string {
    return relative(this.project.root, join(this.folder, file));
  }

  /** Why nothing may be appended, if the log is broken. */
  get damage(): Refusal | null {
    const damage = this.summary ? null : this.history.damage;
    if (!damage) return null;
    const message = `${this.nameOf(LOG_FILE)}:${damage.line}: ${damage.reason}.`;
    return damage.isNewer
      ? new Refusal(
          "NEWER_LOG",
          `${message} Upgrade Maestro.`,
          "Upgrade Maestro. A newer log is never repaired.",
        )
      : new Refusal("DAMAGED_LOG", message, "Mend the file, or run `maestro repair`.");
  }

  get differsFromDisk(): boolean {
    return signatureOf(this.path) !== this.#signature;
  }

  /** Takes up what a checkout, pull, reset or edit did to the file. */
  follow(): this {
    const signature = this.pinned ? this.#signature : signatureOf(this.path);
    if (signature !== this.#signature) this.#replay = undefined;
    this.#signature = signature;
    return this;
  }

  /** Frees the memory of a finished spec's events. */
  forget(): void {
    if (!this.pinned && this.summary) this.#replay = undefined;
  }

  readFile(): string {
    return new TextDecoder().decode(readBytes(this.path) ?? undefined);
  }

  /** Returns once the new lines of `next` are on disk. On failure the file is as it was. */
  append(next: History): void {
    const known = this.history.lines;
    if (this.differsFromDisk || !this.#isWhole) this.replace(known);

    // Opened anew each time: a descriptor kept across a checkout would write to a deleted file.
    const fd = openSync(
      this.path,
      constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NOFOLLOW,
    );
    const { size } = fstatSync(fd);
    try {
      writeFileSync(fd, textOf(next.lines.slice(known.length)));
      fsyncSync(fd);
      if (size === 0) syncFolder(this.folder);
    } catch (error) {
      ftruncateSync(fd, size);
      throw error;
    } finally {
      closeSync(fd);
      this.#signature = signatureOf(this.path);
    }
    this.#replay = { ...next, damage: null, torn: null };
    this.#summaries.set(this.id, { signature: this.#signature });
  }

  /** Makes the file exactly these lines. Returns where its former content was saved, if it differed. */
  replace(lines: string[]): string | null {
    const former = readBytes(this.path);
    const text = textOf(lines);
    const differs = former !== null && former.toString().trimEnd() !== text.trimEnd();
    const saved = differs ? saveAside(this.project, `${this.id}-${LOG_FILE}`, former) : null;
    writeAtomically(this.path, text, { durable: true });
    this.#replay = replay(text);
    this.#signature = signatureOf(this.path);
    this.#isWhole = true;
    return saved;
  }
}
