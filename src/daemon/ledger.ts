import { EventEmitter } from "node:events";
import { accessSync, constants } from "node:fs";
import PQueue from "p-queue";
import type { Logger } from "pino";
import type { Command } from "../../machines/commands.js";
import defer * as decider from "../../machines/decide.js";
import { Refusal } from "../../machines/refusal.js";
import { undecidedResult } from "../../machines/state.js";
import type { StreamMessage } from "../protocol/status.js";
import { approvalFile, questionsFile } from "../store/decision-files.js";
import { extend } from "../store/log-format.js";
import { specNotes } from "../store/notes.js";
import type { SpecLog } from "../store/spec-log.js";
import { writeSpecFiles } from "./spec-files.js";
import type { ProjectView } from "./view/project-view.js";

/** By these the owner takes up a spec that came from elsewhere. Answering its questions does not. */
const ADOPTING = new Set<Command["type"]>(["create", "approve", "request-run", "reopen"]);

/**
 * The one write path: command, `decide`, append, projections, subscribers. Everything that writes
 * or commits records passes through the mailbox, one task at a time.
 */
export class Ledger extends EventEmitter<{
  message: [StreamMessage];
  recorded: [SpecLog];
  /** Its status may have changed without an event. */
  stirred: [SpecLog];
  tended: [];
}> {
  readonly view: ProjectView;
  readonly logger: Logger;
  readonly #mailbox = new PQueue({ concurrency: 1 });

  constructor(view: ProjectView, logger: Logger) {
    super();
    this.setMaxListeners(0);
    this.view = view;
    this.logger = logger;
  }

  /** A task must never wait for another, which could only start after it. */
  serially<Result>(task: () => Result | Promise<Result>): Promise<Result> {
    return this.#mailbox.add(async () => {
      this.view.refresh();
      return task();
    });
  }

  /** Resolves when the tasks queued so far are done, their commits included. */
  drained(): Promise<void> {
    return this.#mailbox.add(() => {});
  }

  refuseUnwritable(spec?: SpecLog): void {
    if (spec?.damage) throw spec.damage;
    this.view.refuseWhileGitIsBusy();
  }

  /** Returns once the events are on disk, or throws with nothing recorded. Call it from a task. */
  record(spec: SpecLog, command: Command): void {
    this.refuseUnwritable(spec.follow());
    const { branch } = this.view.now;
    const before = spec.history;
    if (spec.pinned && before.state.run && before.state.run.branch !== branch) {
      throw new Refusal(
        "WRONG_PHASE",
        "The branch was switched, which ends the run.",
        "Switch back, then run `maestro run`.",
      );
    }
    const next = extend(
      before,
      decider.decide(command, before.state),
      decider.actorOf(command, before.state),
      new Date(),
    );

    // A folder that takes no new files could take the event, but not what follows from it.
    if (!spec.pinned) accessSync(spec.folder, constants.W_OK);
    const decided =
      command.type === "approve"
        ? approvalFile(spec)
        : command.type === "decide" && questionsFile(spec);

    // Nobody can have answered questions that were not yet asked.
    if (undecidedResult(next.state) !== undecidedResult(before.state))
      questionsFile(spec, next.state)?.discard();

    // Noted first, so that a crash on either side of the append leaves the spec this checkout's own.
    const notes = specNotes(spec);
    const isOwn = ADOPTING.has(command.type) || !this.view.foreignCause(spec);
    notes.update({
      ...(decider.actorOf(command, before.state) === "owner" &&
        command.type !== "pause" && { notice: undefined }),
      ...(isOwn && { heads: [before.head, next.head], branch }),
      ...(next.state.approval && { uncommitted: { branch }, commitProblem: undefined }),
    });
    spec.append(next);

    try {
      if (isOwn) notes.update({ heads: [next.head] });
      if (decided)
        decided.fill((command.type === "decide" && next.state.results.at(-1)?.answers) || []);
      writeSpecFiles(this.view, spec);
    } catch (error) {
      this.logger.error(
        { err: error, spec: spec.id },
        "the event is safe, but its projections are not written",
      );
    }
    for (const event of next.events.slice(before.events.length)) {
      this.logger.info({ spec: spec.id, seq: event.seq, phase: next.state.phase }, event.type);
      this.emit("message", { kind: "event", specId: spec.id, phase: next.state.phase, event });
    }
    this.emit("recorded", spec);
  }
}
