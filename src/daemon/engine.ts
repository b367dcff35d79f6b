import { isDeepStrictEqual } from "node:util";
import type { Usage } from "../../machines/events.js";
import { messageOf } from "../../machines/refusal.js";
import { dueRole } from "../../machines/state.js";
import { excerptOf } from "../proof/shell.js";
import type { SpecStatus } from "../protocol/status.js";
import { specNotes } from "../store/notes.js";
import type { SpecLog } from "../store/spec-log.js";
import { isIndexLocked } from "../workspace/repository.js";
import { commitPending } from "./commits.js";
import { Inbox } from "./inbox.js";
import type { Ledger } from "./ledger.js";
import { checkoutBusy, committing } from "./runs/blockers.js";
import type { Interruption, RunTask } from "./runs/run-task.js";
import defer * as runs from "./runs/run-task.js";
import { mendSpecFiles } from "./spec-files.js";
import { statusOf, type Presence } from "./view/status.js";
import { Workshop } from "./workshop.js";

/** A signing prompt that nobody answers must not block the mailbox for ever. */
const COMMIT_TIMEOUT_MS = 60_000;
const LOCK_POLL_MS = 250;

/**
 * The loop that does what the machine asks for. `tend` compares one spec with its log and closes
 * the gap, so it is harmless at any time: after an event, a hint from the watcher, or a crash.
 */
export class Engine implements Presence {
  readonly pid = process.pid;
  readonly ledger: Ledger;
  readonly workshop: Workshop;
  readonly inbox: Inbox;
  /** The one run that has the checkout. */
  task: RunTask | undefined;

  #taskEnded = Promise.resolve();
  #isStopping = false;
  /** Specs that the owner is stopping right now. */
  readonly #halting = new Set<string>();
  readonly #announced = new Map<string, { key: string; status: SpecStatus }>();
  readonly #lockWaiters = new Set<string>();

  constructor(ledger: Ledger) {
    this.ledger = ledger;
    this.workshop = new Workshop(ledger.view);
    this.inbox = new Inbox(ledger, this.workshop);
    ledger.on("recorded", ({ id }) => void this.tend([id]));
    ledger.on("stirred", (spec) => {
      ledger.view.refresh();
      this.#announce(spec);
    });
  }

  get usage(): Usage | null | undefined {
    return this.task?.usage;
  }

  busyWith(): SpecLog | undefined {
    return this.task?.spec;
  }

  /** The status of a draft or a finished spec changes only with its key, or when it is tended. */
  recall(spec: SpecLog): SpecStatus | undefined {
    const known =
      spec.summary || spec.phase === "drafting-spec" ? this.#announced.get(spec.id) : undefined;
    return known?.key === this.#keyOf(spec) && !this.ledger.view.now.journal
      ? known.status
      : undefined;
  }

  /**
   * Tends these specs, or the unfinished ones and those with a commit to make. It never rejects:
   * one spec's trouble holds it, and no other.
   */
  tend(ids?: Iterable<string>): Promise<void> {
    const { view, logger } = this.ledger;
    return this.ledger
      .serially(async () => {
        const { task } = this;
        if (task && !view.now.gitBusy && view.now.branch !== task.branch)
          return task.interrupt("cut-off");
        const specs = ids
          ? [...ids].flatMap((id) => view.store.get(id) ?? [])
          : view.store.all().filter((each) => !each.summary || specNotes(each).read().uncommitted);
        for (const spec of specs) {
          // Unlike a run, tending is tried again at every chance.
          if (view.stalls.get(spec.id)?.during === "tending") view.stalls.delete(spec.id);
          await this.#tendOne(spec).catch((error: unknown) => this.#stall(spec, "tending", error));
          this.#announce(spec);
          spec.forget();
        }
      })
      .catch((error: unknown) => logger.error({ err: error }, "could not read the project"))
      .then(() => void this.ledger.emit("tended"));
  }

  /** Ends the spec's run, if it has one, and keeps the next from starting until `then` is done. */
  async interrupt<Result>(
    spec: SpecLog,
    how: Interruption,
    then: () => Promise<Result>,
  ): Promise<Result> {
    this.#halting.add(spec.id);
    try {
      if (this.task?.spec === spec) {
        this.task.interrupt(how);
        await this.#taskEnded;
      }
      return await then();
    } finally {
      this.#halting.delete(spec.id);
    }
  }

  async stop(): Promise<void> {
    this.#isStopping = true;
    this.task?.interrupt("suspend");
    await this.#taskEnded;
    await this.ledger.drained();
    this.ledger.view.store.summaries.save();
  }

  async #tendOne(spec: SpecLog): Promise<void> {
    const { view } = this.ledger;
    const { gitBusy, trust } = view.now;
    if (spec.follow().damage || gitBusy || !trust.source) return;

    if (!mendSpecFiles(view, spec)) this.#tendAfterLock(spec);
    await this.inbox.read(spec);
    await this.#commit(spec);
    if (spec.isOpen) this.#advance(spec);
    else this.#dropNotes(spec);
  }

  /** Notes that are about another branch's copy of the spec stay. */
  #dropNotes(spec: SpecLog): void {
    const notes = specNotes(spec);
    const { heads, uncommitted, notice } = notes.read();
    if (heads && !uncommitted && !notice && !spec.pinned && !this.ledger.view.foreignCause(spec))
      notes.clear();
  }

  async #commit(spec: SpecLog): Promise<void> {
    const { view } = this.ledger;
    const notes = specNotes(spec);
    const { uncommitted, commitProblem } = notes.read();
    if (!uncommitted || view.refresh().now.gitBusy || uncommitted.branch !== view.now.branch)
      return;
    // Only a lock goes away by itself. Any other failure waits for the next event, or for the owner.
    if (
      commitProblem &&
      (!commitProblem.includes("index.lock") || isIndexLocked(view.now.repository))
    )
      return;

    const checkout = committing(await this.workshop.config(), await this.workshop.checkout());
    if (!checkout) return notes.update({ uncommitted: undefined, commitProblem: undefined });
    const problem = await commitPending(
      view,
      checkout,
      spec,
      AbortSignal.timeout(COMMIT_TIMEOUT_MS),
    ).catch(messageOf);
    if (!problem) return;
    notes.update({ commitProblem: excerptOf(problem, false) });
    if (problem.includes("index.lock")) this.#tendAfterLock(spec);
  }

  #advance(spec: SpecLog): void {
    const { view } = this.ledger;
    const { run } = spec.follow().state;
    const role = run?.role ?? dueRole(spec.state);
    if (!role || this.#isStopping || this.#halting.has(spec.id) || this.task?.spec === spec) return;

    // A run that is under way is judged against the approved criteria, and a handoff always works.
    const hold = view.refresh().holdOf(spec)?.code;
    const mayGoOn =
      run &&
      (hold === "contract-changed" || hold === "untrusted") &&
      !view.foreignCause(spec) &&
      !view.stalls.has(spec.id) &&
      (run.agent === "external" || !view.now.trust.distrust);
    if (hold && !mayGoOn) return;

    const busy = !run && checkoutBusy(view, spec, this.task?.spec);
    if (busy) return this.ledger.record(spec, busy);
    if (this.task) return;

    this.task = new runs.RunTask(this.ledger, this.workshop, spec, role, () => this.#readInbox());
    this.#taskEnded = this.task.ended
      .catch((error: unknown) => this.#stall(spec, "run", error))
      .then(() => {
        this.task = undefined;
        void this.tend(new Set([spec.id, ...this.#approvedIds()]));
      });
  }

  /** Holds a spec whose failure the log cannot take. A run would otherwise start again for ever. */
  #stall(spec: SpecLog, during: "run" | "tending", error: unknown): void {
    this.ledger.logger.error({ err: error, spec: spec.id }, "the spec is stalled");
    const message = `Maestro could not go on: ${messageOf(error)}`;
    this.ledger.view.stalls.set(spec.id, { message, during });
  }

  #approvedIds(): string[] {
    return this.ledger.view.store
      .open()
      .flatMap(({ id, phase }) => (phase === "drafting-spec" ? [] : id));
  }

  async #readInbox(): Promise<void> {
    for (const spec of this.ledger.view.store.open()) {
      if (spec.damage) continue;
      await this.inbox
        .read(spec)
        .catch((error: unknown) =>
          this.ledger.logger.error({ err: error, spec: spec.id }, "could not read its decisions"),
        );
    }
  }

  #tendAfterLock({ id }: SpecLog): void {
    if (this.#lockWaiters.size === 0) {
      const poll = setInterval(() => {
        if (isIndexLocked(this.ledger.view.now.repository)) return;
        clearInterval(poll);
        void this.tend([...this.#lockWaiters]);
        this.#lockWaiters.clear();
      }, LOCK_POLL_MS);
    }
    this.#lockWaiters.add(id);
  }

  #announce(spec: SpecLog): void {
    const status = statusOf(this.ledger.view, this, spec);
    const before = this.#announced.get(spec.id)?.status;
    this.#announced.set(spec.id, { key: this.#keyOf(spec), status });
    if (!isDeepStrictEqual(before, status))
      this.ledger.emit("message", { kind: "status", specId: spec.id, status });
  }

  #keyOf({ signature }: SpecLog): string {
    const { branch, gitBusy, trust } = this.ledger.view.now;
    return `${signature} ${branch} ${gitBusy} ${trust.distrust}`;
  }
}
