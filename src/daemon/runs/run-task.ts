import { uptime } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { MAX_CRASH_RESUMES } from "../../../machines/decide.js";
import type { Usage } from "../../../machines/events.js";
import type { Role } from "../../../machines/handoff.js";
import { messageOf } from "../../../machines/refusal.js";
import { latestResult } from "../../../machines/state.js";
import { agentSettings } from "../../config/schema.js";
import { oneLine } from "../../documents/text.js";
import { takeCheckout, type Tenancy } from "../../proof/checkout-lock.js";
import { VoidProof } from "../../proof/while-broken.js";
import { AgentFailure } from "../../runners/port.js";
import { specNotes } from "../../store/notes.js";
import type { SpecLog } from "../../store/spec-log.js";
import type { Ledger } from "../ledger.js";
import type { Workshop } from "../workshop.js";
import { Agent } from "./agent.js";
import { Bench, BranchSwitch } from "./bench.js";
import { claimCheckout, committing, dirtyTree } from "./blockers.js";
import { builderSteps } from "./builder.js";
import type { RoleSteps } from "./role-steps.js";
import { simplifierFiles, simplifierSteps } from "./simplifier.js";
import { verifierSteps } from "./verifier.js";

export const roleSteps: Record<Role, RoleSteps> = {
  builder: builderSteps,
  verifier: verifierSteps,
  simplifier: simplifierSteps,
};

/**
 * The last two leave the run open in the log. The next daemon resumes it after `suspend`. After
 * `cut-off`, where Git allows no writing, it waits for the owner's `run`.
 */
export type Interruption = "pause" | "abandon" | "suspend" | "cut-off";

/** One run from taking the checkout to letting go of it. It works outside the ledger's mailbox. */
export class RunTask {
  readonly spec: SpecLog;
  readonly branch: string | null;
  /** Resolves once the run has the checkout; with nothing if it ended first. */
  readonly equipped: Promise<{ bench: Bench; agent: Agent } | undefined>;
  /** Resolves when no process, breakage or lock of this run is left. Rejects if its end could not be recorded. */
  readonly ended: Promise<void>;
  /** Resolves once it is known that no uncommitted work holds the run up, or the task has ended. */
  readonly screened: Promise<unknown>;

  readonly #role: Role;
  readonly #ledger: Ledger;
  readonly #abort = new AbortController();
  #interruption: Interruption | undefined;
  #onScreened = () => {};
  #bench: Bench | undefined;
  #tenancy: Tenancy | null = null;

  constructor(
    ledger: Ledger,
    workshop: Workshop,
    spec: SpecLog,
    role: Role,
    readInbox: () => Promise<void>,
  ) {
    this.spec = spec;
    this.branch = ledger.view.now.branch;
    this.#role = role;
    this.#ledger = ledger;
    spec.pinned = true;
    const equipped = this.#equip(workshop, readInbox);
    this.equipped = equipped.catch(() => undefined);
    this.ended = equipped
      .then((kit) => kit && this.#work(kit.bench, kit.agent))
      .finally(() => {
        this.#tenancy?.release();
        spec.pinned = false;
      });
    const passed = new Promise<void>((resolve) => (this.#onScreened = resolve));
    this.screened = Promise.race([passed, this.ended.catch(() => {})]);
    if (spec.state.run) this.#onScreened();
  }

  get usage(): Usage | null | undefined {
    return this.#bench?.usage;
  }

  interrupt(how: Interruption): void {
    this.#interruption ??= how;
    this.#abort.abort();
  }

  async #equip(
    workshop: Workshop,
    readInbox: () => Promise<void>,
  ): Promise<{ bench: Bench; agent: Agent } | undefined> {
    const { spec, branch } = this;
    const { signal } = this.#abort;
    const { env } = workshop;
    const [config, checkout] = await Promise.all([workshop.config(), workshop.checkout()]);
    const leavesWork =
      this.#role !== "verifier" &&
      committing(config, checkout) &&
      agentSettings(config, this.#role).agent !== "external";
    const work = leavesWork ? { specId: spec.id, specDirectory: config.specDirectory } : undefined;

    // `maestro prove` may have the checkout, or the guardian of a daemon that has just died.
    while (!(this.#tenancy = await takeCheckout(spec.project, work))) {
      if (signal.aborted) return undefined;
      await sleep(25);
    }
    const { supervisor } = this.#tenancy;
    const bench = new Bench({
      ledger: this.#ledger,
      spec,
      role: this.#role,
      config,
      env,
      branch,
      checkout,
      supervisor,
      signal,
      readInbox,
    });
    this.#bench = bench;
    return { bench, agent: new Agent(bench, supervisor, env) };
  }

  async #work(bench: Bench, agent: Agent): Promise<void> {
    const stopListening = bench.checkout.listen();
    try {
      if (!(await (this.spec.state.run ? this.#resume(bench) : this.#begin(bench, agent)))) return;
      while (this.spec.state.run) {
        if (!bench.run.handoff) await agent.takeTurn();
        await bench.ready(bench.signal);
        // The handoff's commit holds only records, so it may go on meanwhile.
        await Promise.all([bench.checkout.snapshot(), this.#ledger.drained()]);
        bench.signal.throwIfAborted();
        await roleSteps[this.#role].judge(bench);
      }
    } catch (error) {
      await agent.close();
      await this.#endEarly(bench, agent, error).catch(async (second: unknown) => {
        if (!(second instanceof BranchSwitch) && !this.#abort.signal.aborted) throw second;
        await this.#suspend(bench, second instanceof BranchSwitch);
      });
    } finally {
      stopListening();
      await agent.close();
    }
  }

  async #begin(bench: Bench, agent: Agent): Promise<boolean> {
    const { spec, role, config, checkout } = bench;
    const git = committing(config, checkout);
    await bench.ready(bench.signal);
    // Files that were uncommitted may have been committed since, which makes no sound.
    const isQuiet = (await checkout.heard())?.length === 0;
    const isKnown = isQuiet && (await checkout.latest()).uncommitted.length === 0;
    const atFirst = await (isKnown ? checkout.latest() : checkout.snapshot());
    const hold = role !== "simplifier" && (await dirtyTree(git, atFirst, spec, role));
    if (hold) await bench.record(hold);
    else this.#onScreened();
    if (hold || (await roleSteps[role].prepare?.(bench)) === false) return false;

    // Checks that ran again may have formatted files.
    const later =
      role === "verifier" && (await dirtyTree(git, await checkout.latest(), spec, role));
    if (later) return bench.record(later).then(() => false);

    if (!latestResult(spec.state, "builder")) await agent.checkEveryRole();
    const { model, notices } = await agent.open();
    const snapshot = await checkout.latest();
    // Uncommitted work that the builder takes up counts among its changes.
    const tree = role === "builder" && git ? await git.committedTree(snapshot) : snapshot.tree;
    const briefing = {
      agentsFiles: await checkout.filesNamed("AGENTS.md"),
      checks: config.checks,
      files: role === "simplifier" ? await simplifierFiles(bench) : [],
    };
    bench.signal.throwIfAborted();
    claimCheckout(this.#ledger.view, spec);
    await bench.record({
      type: "start-run",
      role,
      agent: agent.settings.agent,
      model,
      notices,
      maxAttempts: config.maxAttempts,
      branch: this.branch,
      head: snapshot.head,
      tree,
      briefing,
    });
    specNotes(spec).update({
      suspended: undefined,
      ...(role === "builder" && { left: undefined }),
    });
    return true;
  }

  async #resume(bench: Bench): Promise<boolean> {
    const { spec, role, run, config, checkout } = bench;
    if (run.agent === "external") return true;
    const notes = specNotes(spec);
    const { suspended, left } = notes.read();

    // After a power cut nobody noted what the run had changed, and the owner may have worked since.
    const isAccountedFor = !left && Date.parse(run.startedAt) > Date.now() - uptime() * 1000;
    const hold =
      !isAccountedFor &&
      (await dirtyTree(committing(config, checkout), await checkout.snapshot(), spec, role));
    if (hold) {
      await bench.record({ type: "stop-run" }, hold);
      return false;
    }
    if (!suspended && run.crashes >= MAX_CRASH_RESUMES) {
      throw new AgentFailure(
        `The daemon died ${run.crashes + 1} times during this run, so it was not resumed again. See \`maestro daemon logs\`.`,
      );
    }
    await bench.record({ type: "resume-run", afterCrash: !suspended });
    notes.update({ suspended: undefined, ...(role !== "verifier" && { left: undefined }) });
    return true;
  }

  async #endEarly(bench: Bench, agent: Agent, error: unknown): Promise<void> {
    const how = error instanceof BranchSwitch ? "cut-off" : this.#interruption;
    const steps = roleSteps[this.#role];
    await bench.checkout.snapshot();
    if (how === "suspend" || how === "cut-off") return this.#suspend(bench, how === "cut-off");
    if (!how || error instanceof VoidProof) {
      this.#ledger.logger.warn(
        { spec: this.spec.id, run: bench.name },
        bench.mask(
          error instanceof AgentFailure
            ? error.message
            : String(error instanceof Error ? error.stack : error),
        ),
      );
      return steps.fail(bench, failureMessage(bench, agent, error));
    }
    if (!this.spec.state.run) return;
    await steps.tidy?.(bench, how);
    await bench.record({ type: how, account: await bench.account() });
  }

  async #suspend(bench: Bench, isCutOff: boolean): Promise<void> {
    const { run } = this.spec.state;
    if (run && run.role !== "verifier" && run.agent !== "external") await bench.leave();
    specNotes(this.spec).update({ suspended: true, ...(isCutOff && { heads: [] }) });
  }
}

/** It goes into the log, so what the agent printed is masked, and then cut short. */
function failureMessage({ mask }: Bench, { lastRefusal }: Agent, error: unknown): string {
  const output = error instanceof AgentFailure ? oneLine(mask(error.output)).slice(-400) : "";
  const refusal = error instanceof AgentFailure && lastRefusal;
  return [
    mask(messageOf(error)),
    refusal ? `Its last handoff was refused: ${mask(refusal)}` : output && `It said: ${output}`,
  ]
    .filter(Boolean)
    .join(" ");
}
