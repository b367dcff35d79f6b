import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../machines/refusal.js";
import type { Project } from "../config/project.js";
import { specIdOf } from "../documents/spec-id.js";
import { someOf } from "../documents/text.js";
import { SPEC_FILE } from "./contract-files.js";
import { createIfAbsent, writeAtomically } from "./files.js";
import { LOG_FILE, SpecLog } from "./spec-log.js";
import { Summaries } from "./summaries.js";

/** An id goes into paths, commit trailers and terminals as it is, so it holds little but letters. */
const ID = /^[\w\u00c0-\u1fff\u3040-\ud7ff][\w .\u00c0-\u1fff\u3040-\ud7ff-]{0,120}$/;

/** Line ends are left alone whatever `core.autocrlf` says, and local files stay out of commits. */
export const GIT_SETTINGS = {
  ".gitattributes": `${LOG_FILE} -text\nworkflow.json -text\nreport.md -text\n*/handoffs/** -text\n`,
  ".gitignore": "*.problems.txt\n.*.tmp\n",
};

const RECENTLY_FINISHED = 10;

export type Fit = (spec: SpecLog) => boolean;

/** The specs in one spec directory. */
export class SpecStore {
  readonly folder: string;
  readonly summaries: Summaries;
  readonly #project: Project;
  readonly #logs = new Map<string, SpecLog>();

  constructor(project: Project, specDirectory: string) {
    this.#project = project;
    this.summaries = new Summaries(project);
    this.folder = join(project.root, specDirectory);
  }

  /** Oldest first, each up to date with its file. */
  all(): SpecLog[] {
    return this.ids().flatMap((id) => this.#load(id) ?? []);
  }

  /** The unfinished ones. A spec that was finished when it was last looked at is taken to be so still. */
  open(): SpecLog[] {
    const mayBeOpen = this.ids().filter((id) => this.#logs.get(id)?.isOpen ?? true);
    return mayBeOpen.flatMap((id) => this.#load(id) ?? []).filter(({ isOpen }) => isOpen);
  }

  get(id: string): SpecLog | undefined {
    const isFolder = () =>
      ID.test(id) && lstatSync(join(this.folder, id), { throwIfNoEntry: false })?.isDirectory();
    return this.#logs.get(id)?.pinned || isFolder() ? this.#load(id) : undefined;
  }

  /**
   * The spec with this id, or with this part of one. Without an id it is the only spec that passes
   * the first of `fits` that any passes, or else the only one there is.
   */
  find(part: string | undefined, ...fits: Fit[]): SpecLog {
    const found = part ? this.#matching(part) : this.#fitting(fits);
    if (found.length > 1) {
      throw new Refusal(
        "AMBIGUOUS_SPEC",
        `More than one spec fits: ${someOf(found.map(({ id }) => id))}.`,
        "Name one by a part of its id.",
      );
    }
    if (found[0]) return found[0];
    throw part
      ? new Refusal(
          "NOT_FOUND",
          `No spec has "${part}" in its id.`,
          "`maestro status --all` lists them.",
        )
      : new Refusal(
          "NOT_FOUND",
          "There are no specs yet.",
          'Begin one with `maestro new "title"`.',
        );
  }

  /** Makes the folder of a draft, and takes it away again unless `record` succeeds. */
  create(
    title: string,
    text: string,
    now: Date,
    record: (spec: SpecLog) => void,
  ): { id: string; path: string } {
    this.prepare();
    const base = specIdOf(title, now);
    let id = base;
    for (let copy = 2; existsSync(join(this.folder, id)); copy++) id = `${base}-${copy}`;

    const folder = join(this.folder, id);
    mkdirSync(folder);
    try {
      mkdirSync(join(folder, "prototypes"));
      writeAtomically(join(folder, SPEC_FILE), text, { durable: true });
      record(this.find(id));
    } catch (error) {
      rmSync(folder, { recursive: true });
      throw error;
    }
    return { id, path: join(folder, SPEC_FILE) };
  }

  prepare(): void {
    for (const [name, text] of Object.entries(GIT_SETTINGS))
      createIfAbsent(join(this.folder, name), text);
  }

  ids(): string[] {
    const entries = existsSync(this.folder)
      ? readdirSync(this.folder, { withFileTypes: true })
      : [];
    const ids = new Set(
      entries.filter((entry) => entry.isDirectory() && ID.test(entry.name)).map(({ name }) => name),
    );
    for (const [id, { pinned }] of this.#logs) {
      if (pinned) ids.add(id);
      else if (!ids.has(id)) this.#logs.delete(id);
    }
    return [...ids].toSorted();
  }

  /** The finished specs but for the latest few. Where the cache calls one finished, its word is taken. */
  dormantIds(): Set<string> {
    const finished = this.ids().filter((id) => {
      if (this.summaries.hasSummary(id)) return true;
      const spec = this.#load(id);
      spec?.forget();
      return spec?.summary;
    });
    return new Set(finished.slice(0, -RECENTLY_FINISHED));
  }

  #load(id: string): SpecLog | undefined {
    const spec =
      this.#logs.get(id) ?? new SpecLog(this.#project, id, `${this.folder}/${id}`, this.summaries);
    this.#logs.set(id, spec);
    return spec.follow().signature || spec.pinned || existsSync(`${spec.folder}/${SPEC_FILE}`)
      ? spec
      : undefined;
  }

  #matching(part: string): SpecLog[] {
    const exact = this.get(part);
    if (exact) return [exact];
    const matching = this.ids().filter((id) => id.toLowerCase().includes(part.toLowerCase()));
    return matching.flatMap((id) => this.get(id) ?? []);
  }

  #fitting(fits: Fit[]): SpecLog[] {
    const all = this.all();
    const fit = fits.find((each) => all.some(each));
    return fit ? all.filter(fit) : all;
  }
}
