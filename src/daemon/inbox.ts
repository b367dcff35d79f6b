import { statSync } from "node:fs";
import { join } from "node:path";
import type { Answer } from "../../machines/events.js";
import { Refusal } from "../../machines/refusal.js";
import type { ParsedDecision } from "../documents/decision.js";
import { listProblems } from "../documents/text.js";
import { isAssistantWorking } from "../store/assistants.js";
import {
  approvalFile,
  decidedFiles,
  questionsFile,
  type DecisionFile,
} from "../store/decision-files.js";
import { specNotes } from "../store/notes.js";
import type { SpecLog } from "../store/spec-log.js";
import { GitCheckout } from "../workspace/git-checkout.js";
import { outwaitIndexLock } from "../workspace/repository.js";
import { approvalOf } from "./approval.js";
import type { Ledger } from "./ledger.js";
import type { Workshop } from "./workshop.js";

/** Turns saved decision files into commands. Each save is judged once. Call it from a ledger task. */
export class Inbox {
  readonly #ledger: Ledger;
  readonly #workshop: Workshop;
  /** Saves that asked for nothing, so that they are not parsed again. */
  readonly #seen = new Map<string, string>();

  constructor(ledger: Ledger, workshop: Workshop) {
    this.#ledger = ledger;
    this.#workshop = workshop;
  }

  async read(spec: SpecLog): Promise<void> {
    if (!spec.isOpen) return;
    for (const { file, answers } of decidedFiles(spec))
      await this.#onSave(spec, file, (decision) => refuseSecondThoughts(file, decision, answers));
    // The approval file is read even when none is due, or a tick could lie in wait for an edit.
    for (const file of [approvalFile(spec), questionsFile(spec)]) {
      if (file) await this.#onSave(spec, file, (decision) => this.#takeSaved(spec, file, decision));
    }
  }

  /** Takes the file as it is, on the owner's word. */
  submit(spec: SpecLog, file: DecisionFile): void {
    const decision = file.read();
    if (!decision)
      throw new Refusal(
        "NOT_FOUND",
        `${file.label} is missing.`,
        "Give the answers on the command line.",
      );
    this.#take(spec, file, decision);
  }

  /** Whether HEAD holds the file as it is, which means that it was not ticked here. */
  async arrivedThroughGit(file: DecisionFile): Promise<boolean> {
    const checkout = await this.#workshop.checkout();
    if (!(checkout instanceof GitCheckout)) return false;
    await outwaitIndexLock(checkout.git.repository);
    return checkout.git.isCommitted(file.label);
  }

  /** `judge` returns false to be asked again later, and throws to refuse this save for good. */
  async #onSave(
    spec: SpecLog,
    file: DecisionFile,
    judge: (decision: ParsedDecision) => Promise<boolean> | boolean,
  ): Promise<void> {
    const { signature, path } = file;
    if (!signature || this.#seen.get(path) === signature) return;
    const notes = specNotes(spec);
    try {
      if (notes.read().judged?.[file.name] !== signature) {
        const decision = file.read();
        if (decision?.submitted && !(await judge(decision))) return;
        file.setProblems([]);
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === "GIT_BUSY") return;
      // Noted outside this process too, so that a restart does not try the same save again.
      notes.update({ judged: { ...notes.read().judged, [file.name]: signature } });
      file.setProblems(problemsOf(file, error));
    }
    this.#seen.set(path, signature);
  }

  async #takeSaved(spec: SpecLog, file: DecisionFile, decision: ParsedDecision): Promise<boolean> {
    const { view } = this.#ledger;
    const refusal = (message: string) =>
      new Refusal(
        "INVALID_DECISION",
        listProblems(file.label, [{ line: decision.line, message }]),
        "",
      );
    const { signature } = file;

    if (
      isAssistantWorking(view.project) ||
      view.store.open().some((each) => each.state.run && (each.pinned || !view.foreignCause(each)))
    ) {
      const command = file.questions.length > 0 ? "decide" : "approve";
      throw refusal(
        `This was saved while an agent was running, so it is not taken. Save it again afterwards, or use \`maestro ${command}\`.`,
      );
    }
    if (view.now.trust.distrust) return false;
    if (await this.arrivedThroughGit(file))
      throw refusal(
        "This decision arrived through Git, so it does not count yet. `maestro run` accepts it.",
      );
    if (file.signature !== signature || spec.differsFromDisk) return false;

    const newer = file.questions.length === 0 && savedAfter(spec, file);
    if (newer)
      throw refusal(
        `${newer} was saved after this box was ticked. Read it, then save this file again.`,
      );
    this.#take(spec, file, decision);
    return true;
  }

  #take(spec: SpecLog, file: DecisionFile, { problems, answers }: ParsedDecision): void {
    if (problems.length > 0)
      throw new Refusal(
        "INVALID_DECISION",
        listProblems(file.label, problems),
        `Mend ${file.label}, and submit it again.`,
      );
    this.#ledger.record(
      spec,
      file.questions.length > 0 ? { type: "decide", answers } : approvalOf(spec, false),
    );
  }
}

/** An approval covers the text that was there when it was given, and no later one. */
function savedAfter(spec: SpecLog, file: DecisionFile): string | undefined {
  const savedAt = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  // A time ahead of the clock, as on some network drives, says nothing about the order.
  const isLater = (time: number) => time > savedAt(file.path) && time <= Date.now() + 1000;
  return approvalOf(spec, false).contract.files.find(({ path }) =>
    isLater(savedAt(join(spec.folder, path))),
  )?.path;
}

function refuseSecondThoughts(
  file: DecisionFile,
  { answers, problems, line }: ParsedDecision,
  recorded: Answer[],
): true {
  if (
    problems.length === 0 &&
    answers.every(({ choice }, index) => choice === recorded[index]?.choice)
  )
    return true;
  const message = `${file.name} is an earlier round, and was decided already, so this edit changes nothing. \`maestro status\` names the open file.`;
  throw new Refusal("INVALID_DECISION", listProblems(file.label, [{ line, message }]), "");
}

function problemsOf(file: DecisionFile, { code, message, hint }: Refusal): string[] {
  if (code === "INVALID_DECISION") return message.split("\n");
  if (code === "INVALID_SPEC")
    return [...message.split("\n"), `Mend the spec, then save ${file.label} again.`];
  return [`${file.label}:1: ${message} ${hint}`];
}
