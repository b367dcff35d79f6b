import { existsSync } from "node:fs";
import { wrongPhase } from "../../machines/decide.js";
import type { Hold } from "../../machines/holds.js";
import { limits, refuseOverLimit } from "../../machines/limits.js";
import { Refusal, type ErrorCode } from "../../machines/refusal.js";
import { dueRole, undecidedResult } from "../../machines/state.js";
import { requireTrust } from "../config/trust.js";
import { commitMessage } from "../documents/commit-message.js";
import { specTemplate } from "../documents/spec-template.js";
import { oneLine } from "../documents/text.js";
import type { OutputOf, RequestOf } from "../protocol/contracts.js";
import type { SpecDetail } from "../protocol/status.js";
import { questionsFile } from "../store/decision-files.js";
import { specNotes } from "../store/notes.js";
import { repairedLines } from "../store/repair.js";
import type { SpecLog } from "../store/spec-log.js";
import type { Fit } from "../store/spec-store.js";
import { approvalOf } from "./approval.js";
import type { Engine } from "./engine.js";
import type { Ledger } from "./ledger.js";
import { runFolder } from "./runs/bench.js";
import { checkoutBusy, committing, dirtyTree } from "./runs/blockers.js";
import { writeSpecFiles } from "./spec-files.js";
import { isSubmitted, type ProjectView } from "./view/project-view.js";
import { isCandidate, isOpen, isRunning, isUndecided } from "./view/queries.js";
import { detailOf } from "./view/status.js";

const holdErrors: Partial<Record<Hold["code"], ErrorCode>> = {
  "contract-changed": "CONTRACT_CHANGED",
  "checkout-busy": "CHECKOUT_BUSY",
  "dirty-tree": "DIRTY_TREE",
};

/** What the owner can ask of the daemon. Each returns once it is recorded. */
export class OwnerCommands {
  readonly #engine: Engine;
  readonly #ledger: Ledger;
  readonly #view: ProjectView;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#ledger = engine.ledger;
    this.#view = engine.ledger.view;
  }

  create({ title, text }: RequestOf<"create">): Promise<OutputOf<"create">> {
    return this.#ledger.serially(() => {
      requireTrust(this.#view.now.trust);
      this.#ledger.refuseUnwritable();
      refuseOverLimit("The spec", Buffer.byteLength(text ?? ""), limits.documentBytes);
      return this.#view.store.create(title, text ?? specTemplate(title), new Date(), (spec) =>
        this.#ledger.record(spec, { type: "create", title: oneLine(title) }),
      );
    });
  }

  approve({ id, keep, env, contractHash }: RequestOf<"approve">): Promise<SpecDetail> {
    const needsApproval: Fit = (spec) => this.#view.openDecision(spec)?.questions.length === 0;
    return this.#act(id, [needsApproval, isOpen], env, (spec) => {
      const command = approvalOf(spec, keep);
      if (contractHash && contractHash !== command.contract.hash) {
        throw new Refusal(
          "CONTRACT_CHANGED",
          "The contract has changed since it was shown to you.",
          "Read it again, then approve it.",
        );
      }
      if (spec.pinned) throw wrongPhase("approve", spec.state);
      if (spec.state.run) this.#ledger.record(spec, { type: "stop-run" });
      this.#ledger.record(spec, command);
    });
  }

  decide({ id, answers, run, env }: RequestOf<"decide">): Promise<SpecDetail> {
    return this.#act(id, [isUndecided, isOpen], env, (spec) => {
      if (run && run !== undecidedResult(spec.state)?.name) {
        throw new Refusal(
          "WRONG_PHASE",
          `The questions of ${run} are no longer open.`,
          this.#detail(spec).next,
        );
      }
      if (answers) return this.#ledger.record(spec, { type: "decide", answers });
      const file = questionsFile(spec) ?? this.#view.openDecision(spec);
      // Approving is a command of its own, unless the owner has ticked the box.
      if (!file || (file.questions.length === 0 && !isSubmitted(file)))
        throw wrongPhase("decide", spec.state);
      this.#engine.inbox.submit(spec, file);
    });
  }

  async run({ id, include, env }: RequestOf<"run">): Promise<SpecDetail> {
    // Right after an approval, the hold that this is meant to clear may not be recorded yet.
    await this.#ledger.drained();
    if (!this.#view.refresh().now.gitBusy) await this.#engine.task?.screened;
    const isHeld: Fit = (spec) => !!this.#view.holdOf(spec);
    return this.#act(id, [isHeld, isOpen], env, async (spec) => {
      this.#view.stalls.delete(spec.id);
      if (spec.pinned || this.#adoptRun(spec)) return;

      const { inbox } = this.#engine;
      const file = this.#view.openDecision(spec);
      if (file && isSubmitted(file) && (await inbox.arrivedThroughGit(file)))
        inbox.submit(spec, file);

      const role = dueRole(spec.state);
      const change = this.#view.contractChange(spec);
      if (change) throw this.#refusalOf(spec, { code: "contract-changed", message: change });
      if (role) await this.#clearTheWay(spec, include);
      else if (
        !spec.state.hold &&
        !(this.#view.foreignCause(spec) && undecidedResult(spec.state))
      ) {
        throw new Refusal(
          "WRONG_PHASE",
          `There is nothing to run: the spec is ${spec.state.phase}.`,
          this.#detail(spec).next,
        );
      }
      this.#ledger.record(spec, { type: "request-run", include });
    });
  }

  reopen({ id, note, env }: RequestOf<"reopen">): Promise<SpecDetail> {
    return this.#act(id, [isCandidate], env, (spec) =>
      this.#ledger.record(spec, { type: "reopen", note: note ?? null }),
    );
  }

  /** `pause` and `abandon` need no trust, and return once their commits are made. */
  async halt(type: "pause" | "abandon", id: string | undefined): Promise<SpecDetail> {
    const spec = this.#view
      .refresh()
      .store.find(id, ...(type === "pause" ? [isRunning, isOpen] : [isOpen]));
    const { gitBusy } = this.#view.now;
    if (gitBusy && spec.pinned) {
      await this.#engine.interrupt(spec, "cut-off", async () => {});
      throw new Refusal(
        "GIT_BUSY",
        `The agent is stopped, but that cannot be recorded yet. ${gitBusy}`,
        `Finish or abort it, then run \`maestro ${type}\` again.`,
      );
    }
    this.#ledger.refuseUnwritable(spec);
    const { length } = spec.events;
    await this.#engine.interrupt(spec, type, () =>
      this.#ledger.serially(() => {
        const wasRecordedByRun = spec.events.slice(length).some((event) => event.actor === "owner");
        if (!wasRecordedByRun) this.#ledger.record(spec, { type });
      }),
    );
    await this.#ledger.drained();
    return this.#detail(spec);
  }

  /** Works during a merge too, since that is where a log gets its conflict markers. */
  async repair({ id, side }: RequestOf<"repair">): Promise<OutputOf<"repair">> {
    const { spec, saved } = await this.#ledger.serially(() => {
      requireTrust(this.#view.now.trust);
      const damaged = this.#view.store.find(id, ({ damage }) => !!damage);
      if (!damaged.damage)
        throw new Refusal(
          "WRONG_PHASE",
          `The log of ${damaged.id} is not damaged.`,
          this.#detail(damaged).next,
        );
      const former = damaged.replace(repairedLines(damaged.readFile(), side));
      const { gitBusy, branch } = this.#view.now;
      if (!gitBusy && damaged.state.approval)
        specNotes(damaged).update({ uncommitted: { branch }, commitProblem: undefined });
      writeSpecFiles(this.#view, damaged);
      return { spec: damaged, saved: former };
    });
    await this.#engine.tend([spec.id]);
    return { ...this.#detail(spec), saved };
  }

  #act(
    id: string | undefined,
    fits: Fit[],
    env: NodeJS.ProcessEnv | undefined,
    action: (spec: SpecLog) => void | Promise<void>,
  ): Promise<SpecDetail> {
    return this.#ledger.serially(async () => {
      requireTrust(this.#view.now.trust);
      const spec = this.#view.store.find(id, ...fits);
      this.#ledger.refuseUnwritable(spec);
      if (env) this.#engine.workshop.env = env;
      await action(spec);
      return this.#detail(spec);
    });
  }

  /** Takes up a run that the log shows as under way: resumes one that began here, and closes any other. */
  #adoptRun(spec: SpecLog): boolean {
    const { run } = spec.state;
    if (!run) return false;
    const { branch } = this.#view.now;
    if (run.branch !== branch || !existsSync(runFolder(spec, run.role))) {
      this.#ledger.record(spec, { type: "stop-run" });
      return false;
    }
    specNotes(spec).update({ heads: [spec.history.head], branch, suspended: true });
    void this.#engine.tend([spec.id]);
    return true;
  }

  /** Tells the owner at once of a hold that the run would only meet again. */
  async #clearTheWay(spec: SpecLog, include: boolean): Promise<void> {
    const { workshop, task } = this.#engine;
    const role = dueRole(spec.state) ?? "builder";
    const checkout = committing(await workshop.config(), await workshop.checkout());
    let hold = checkoutBusy(this.#view, spec, task?.spec);
    if (!hold && checkout) {
      const snapshot = await checkout.snapshot();
      // A builder commits included files with its own. Later roles need them committed first.
      const message =
        role === "builder"
          ? undefined
          : commitMessage("chore", `include your changes in ${spec.state.title}`, spec.id);
      if (include) specNotes(spec).update({ left: { tree: snapshot.tree, message } });
      hold = await dirtyTree(checkout, snapshot, spec, role);
    }
    if (!hold) return;
    if (spec.state.hold?.message !== hold.message) this.#ledger.record(spec, hold);
    throw this.#refusalOf(spec, hold);
  }

  #refusalOf(spec: SpecLog, { code, message }: Hold): Refusal {
    return new Refusal(holdErrors[code] ?? "WRONG_PHASE", message, this.#detail(spec).next);
  }

  #detail(spec: SpecLog): SpecDetail {
    return detailOf(this.#view, this.#engine, spec);
  }
}
