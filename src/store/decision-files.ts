import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { questionsOf, type Question } from "../../machines/answers.js";
import type { Answer } from "../../machines/events.js";
import { limits } from "../../machines/limits.js";
import {
  nextApprovalName,
  undecidedResult,
  type Result,
  type WorkflowState,
} from "../../machines/state.js";
import defer * as blanks from "../documents/decision-render.js";
import { fillDecision, parseDecision, type ParsedDecision } from "../documents/decision.js";
import { FileMemo } from "./file-memo.js";
import {
  createIfAbsent,
  pathWithin,
  readBytes,
  readText,
  signatureOf,
  writeAtomically,
} from "./files.js";
import { saveAside } from "./saved.js";
import type { SpecLog } from "./spec-log.js";

const PROBLEMS = ".problems.txt";
const decisions = new FileMemo<ParsedDecision>();

/** One round of deciding, and the file in which the owner does it. */
export class DecisionFile {
  readonly name: string;
  /** From the spec's folder. */
  readonly file: string;
  readonly questions: Question[];
  readonly #spec: SpecLog;
  readonly #result: Result | undefined;

  constructor(spec: SpecLog, round: Result | string) {
    this.#spec = spec;
    this.#result = typeof round === "string" ? undefined : round;
    this.name = typeof round === "string" ? round : round.name;
    this.file = `decisions/${this.name}.md`;
    this.questions = this.#result ? questionsOf(this.#result) : [];
  }

  get path(): string {
    return pathWithin(this.#spec.folder, this.file);
  }

  /** The file as messages name it. */
  get label(): string {
    return this.#spec.nameOf(this.file);
  }

  get signature(): string | null {
    return signatureOf(this.path);
  }

  /** Whether it is still exactly as the daemon wrote it. */
  get isUntouched(): boolean {
    const bytes = this.#bytes;
    return !!bytes && bytes.toString() === this.#blank();
  }

  /** Says beside the file why it was not taken. No lines take that away. */
  setProblems(lines: string[]): void {
    if (lines.length === 0) rmSync(this.#problemsPath, { force: true });
    else writeAtomically(this.#problemsPath, `${lines.join("\n")}\n`);
  }

  read(): ParsedDecision | null {
    const { path, name, questions } = this;
    const parse = () => {
      const text = readText(path, this.label, limits.decisionBytes);
      return text === null ? null : parseDecision(text, name, questions);
    };
    return decisions.get(path, parse, JSON.stringify(questions));
  }

  /** Writes the blank file, unless there is one. */
  provide(): void {
    createIfAbsent(this.path, this.#blank());
  }

  /** Makes the file show the recorded decision. One too broken to take it is saved aside. */
  fill(answers: Answer[]): void {
    const parse = (text: string) => parseDecision(text, this.name, this.questions);
    const saved = this.#bytes && new TextDecoder().decode(this.#bytes).replace(/\r\n?/g, "\n");
    const before = parse(saved ?? "");
    this.setProblems([]);
    if (
      before.submitted &&
      before.problems.length === 0 &&
      isDeepStrictEqual(before.answers, answers)
    )
      return;

    const filled = fillDecision(saved ?? "", this.questions, answers);
    const { submitted, problems } = parse(filled);
    if (submitted && problems.length === 0) return writeAtomically(this.path, filled);
    this.discard();
    createIfAbsent(this.path, fillDecision(this.#blank(), this.questions, answers));
  }

  /** Takes the file away, and keeps a copy if anyone has written in it. */
  discard(): void {
    const bytes = this.isUntouched ? null : readBytes(this.path);
    if (bytes) saveAside(this.#spec.project, `${this.#spec.id}-${this.name}.md`, bytes);
    rmSync(this.path, { force: true });
    this.setProblems([]);
  }

  /** Null too for a file past the limit, which is never read. */
  get #bytes(): Buffer | null {
    const size = statSync(this.path, { throwIfNoEntry: false })?.size;
    return size !== undefined && size <= limits.decisionBytes ? readBytes(this.path) : null;
  }

  #blank(): string {
    return this.#result ? blanks.renderQuestions(this.#result) : blanks.renderApproval(this.name);
  }

  get #problemsPath(): string {
    return this.path.replace(/\.md$/, PROBLEMS);
  }
}

/** The file of the next approval, whether or not one is needed now. */
export const approvalFile = (spec: SpecLog): DecisionFile =>
  new DecisionFile(spec, nextApprovalName(spec.state));

/** The file of the escalations or findings that wait for the owner, if any. */
export function questionsFile(
  spec: SpecLog,
  state: WorkflowState = spec.state,
): DecisionFile | undefined {
  const result = undecidedResult(state);
  return result && new DecisionFile(spec, result);
}

/** Every round that was decided, with its answers. */
export function decidedFiles(spec: SpecLog): { file: DecisionFile; answers: Answer[] }[] {
  const { approvals, results } = spec.state;
  return [
    ...Array.from({ length: approvals }, (_, index) => ({
      file: new DecisionFile(spec, `A${index + 1}`),
      answers: [],
    })),
    ...results.flatMap((result) =>
      result.answers ? [{ file: new DecisionFile(spec, result), answers: result.answers }] : [],
    ),
  ];
}

/** The lines of all of a spec's problems files. */
export function decisionProblems(spec: SpecLog): string[] {
  const folder = join(spec.folder, "decisions");
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(PROBLEMS))
    .flatMap((name) => readBytes(join(folder, name))?.toString().trimEnd().split("\n") ?? []);
}
