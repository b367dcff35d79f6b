import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Range } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { findProject } from "../config/project.js";
import { ProjectView } from "../daemon/view/project-view.js";
import { SPEC_FILE } from "../store/contract-files.js";
import { readBytes } from "../store/files.js";
import type { SpecLog } from "../store/spec-log.js";

const DECISION = /^[ABV]\d+\.md$/;

/** A spec or a decision file, as the editor has it now. */
export interface OpenFile {
  uri: string;
  path: string;
  view: ProjectView;
  spec: SpecLog;
  /** Such as V1; null for `spec.md`. */
  round: string | null;
  /** As the parsers take it: without a BOM, and with `\n` line ends. */
  text: string;
  /** The whole of a line, which is counted from 1. */
  rangeOf(line: number): Range;
  /** A line as the editor has it, so that columns agree. */
  lineAt(line: number): string;
}

const normalised = (text: string) => text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");

export const isSaved = ({ path, text }: OpenFile): boolean =>
  normalised(readBytes(path)?.toString() ?? "").trimEnd() === text.trimEnd();

/** Tells Maestro's files from all other Markdown, which editors also send. Each may be of another project. */
export class Workspace {
  readonly #views = new Map<string, ProjectView>();

  open(document: TextDocument | undefined): OpenFile | undefined {
    if (!document?.uri.startsWith("file:")) return undefined;
    const typed = fileURLToPath(document.uri);
    const name = basename(typed);
    const isDecision = DECISION.test(name) && basename(dirname(typed)) === "decisions";
    const home = isDecision ? dirname(dirname(typed)) : dirname(typed);
    if ((!isDecision && name !== SPEC_FILE) || !existsSync(home)) return undefined;

    const folder = realpathSync(home);
    const view = this.#viewOf(folder);
    const spec = view.store.get(basename(folder));
    if (!spec || realpathSync(spec.folder) !== folder) return undefined;

    const lines = document.getText().split(/\r\n?|\n/);
    const lineAt = (line: number) => lines[line - 1] ?? "";
    return {
      uri: document.uri,
      path: join(spec.folder, isDecision ? "decisions" : "", name),
      view,
      spec,
      round: isDecision ? basename(name, ".md") : null,
      text: normalised(document.getText()),
      lineAt,
      rangeOf: (line) => ({
        start: { line: line - 1, character: 0 },
        end: { line: line - 1, character: lineAt(line).length },
      }),
    };
  }

  /** A view is kept, so that a keystroke does not replay the log. */
  #viewOf(folder: string): ProjectView {
    const project = findProject(folder);
    const view = this.#views.get(project.root)?.refresh() ?? new ProjectView(project);
    this.#views.set(project.root, view);
    return view;
  }
}
