import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "../../../machines/commands.js";
import type { Account, Usage } from "../../../machines/events.js";
import type { Evidence } from "../../../machines/evidence.js";
import type { Role } from "../../../machines/handoff.js";
import { Refusal } from "../../../machines/refusal.js";
import { mergeChanges, nextRunName, type Run } from "../../../machines/state.js";
import type { Config } from "../../config/schema.js";
import { commitMessage } from "../../documents/commit-message.js";
import { oneLine, shorten, someOf } from "../../documents/text.js";
import { maskFor, secretsOf, type Mask } from "../../process/mask.js";
import type { Supervisor } from "../../process/supervisor.js";
import { Prover } from "../../proof/prover.js";
import { reviewProofs, reviewTests } from "../../proof/review.js";
import type { ProofStep } from "../../protocol/status.js";
import { checkoutNotes, specNotes } from "../../store/notes.js";
import type { SpecLog } from "../../store/spec-log.js";
import type { Checkout } from "../../workspace/checkout.js";
import { GitCheckout } from "../../workspace/git-checkout.js";
import { outwaitIndexLock } from "../../workspace/repository.js";
import type { Ledger } from "../ledger.js";
import { probeEnvironment } from "./agent-environment.js";

/** The branch is no longer the run's, so nothing more may be written. */
export class BranchSwitch extends Error {}

export interface Equipment {
  ledger: Ledger;
  spec: SpecLog;
  role: Role;
  /** As it was when the run began. */
  config: Config;
  env: NodeJS.ProcessEnv;
  branch: string | null;
  checkout: Checkout;
  supervisor: Supervisor;
  signal: AbortSignal;
  /** Judges every saved decision file. An agent's tick must be seen while its run still counts. */
  readInbox(): Promise<void>;
}

/** What the steps of one run work with. Each step begins with a fresh snapshot, and keeps it current. */
export class Bench {
  readonly ledger: Ledger;
  readonly spec: SpecLog;
  readonly role: Role;
  readonly config: Config;
  readonly checkout: Checkout;
  readonly signal: AbortSignal;
  readonly mask: Mask;
  readonly name: string;
  /** For transcripts and output. */
  readonly folder: string;
  usage: Usage | null = null;
  readonly #equipment: Equipment;
  /** Files that changed while a probe ran, with their content then. */
  readonly #disputed = new Map<string, string | null>();

  constructor(equipment: Equipment) {
    const { spec, role, env } = (this.#equipment = equipment);
    ({
      ledger: this.ledger,
      spec: this.spec,
      role: this.role,
      config: this.config,
      checkout: this.checkout,
      signal: this.signal,
    } = equipment);
    this.mask = maskFor(env, spec.project.root);
    this.name = nextRunName(spec.state, role);
    this.folder = runFolder(spec, role);
  }

  get secrets(): Map<string, string> {
    return secretsOf(this.#equipment.env);
  }

  get run(): Run {
    if (!this.spec.state.run) throw new Error("No run is under way.");
    return this.spec.state.run;
  }

  /** Resolves when no Git operation is under way. Throws once the branch is another. */
  async ready(signal?: AbortSignal): Promise<void> {
    const { view } = this.ledger;
    await outwaitIndexLock(view.now.repository);
    while (view.refresh().now.gitBusy) await sleep(100, null, { signal });
    if (view.now.branch !== this.#equipment.branch) throw new BranchSwitch();
  }

  /** Records a step, and returns once it is committed, so that the next step has Git to itself. */
  async record(...commands: Command[]): Promise<void> {
    for (const command of commands) {
      for (let isRecorded = false; !isRecorded;) {
        await this.ready(this.signal);
        isRecorded = await this.ledger.serially(async () => {
          if (this.spec.state.run) await this.#equipment.readInbox();
          return this.#tryRecord(command);
        });
      }
    }
    await this.ledger.drained();
  }

  #tryRecord(command: Command): boolean {
    if (this.ledger.view.now.branch !== this.#equipment.branch) return false;
    try {
      this.ledger.record(this.spec, command);
      return true;
    } catch (error) {
      if (error instanceof Refusal && error.code === "GIT_BUSY") return false;
      throw error;
    }
  }

  announce(source: "agent" | "proof", line: string, proof?: ProofStep): void {
    const text = shorten(oneLine(this.mask(line)), 300);
    if (text)
      this.ledger.emit("message", {
        kind: "activity",
        specId: this.spec.id,
        run: this.name,
        source,
        text,
        proof,
        usage: this.usage,
      });
  }

  async prover(): Promise<Prover> {
    const { env, supervisor } = this.#equipment;
    const { checkout, signal, mask } = this;
    const setting = {
      project: this.spec.project,
      checkout,
      config: this.config.proof,
      env: probeEnvironment(env),
      supervisor,
      signal,
      mask,
    };
    return new Prover(
      {
        ...setting,
        outputFolder: join(this.folder, "output"),
        onProgress: (line, step) => this.announce("proof", line, step),
        byproducts: "byproducts",
        onAltered: (changes) =>
          changes.forEach(({ path, after }) => this.#disputed.set(path, after)),
        onFilesChanged: () => this.ledger.emit("stirred", this.spec),
        ready: () => this.ready(signal),
      },
      (await checkout.latest()).tree,
    );
  }

  /** Completes what a prover saw with the commit and the remarks for a reviewer. */
  async evidence(seen: Pick<Evidence, "tree" | "proofs" | "checks">): Promise<Evidence> {
    const changes = mergeChanges(this.spec.state.changes, (await this.account()).changes);
    const { remarks } = await reviewTests(this.checkout, this.config.proof.testFiles, changes);
    return {
      ...seen,
      commit: await this.commitOf(seen.tree),
      remarks: [
        ...remarks,
        ...reviewProofs(this.checkout, seen.proofs),
        ...(await this.#byproductRemarks()),
      ],
    };
  }

  /** One of them could be a file of the owner's that the product needs. */
  async #byproductRemarks(): Promise<string[]> {
    const { project } = this.spec;
    const there = (checkoutNotes(project).read().byproducts ?? []).filter((path) =>
      existsSync(join(project.root, path)),
    );
    const git = there.length > 0 && this.checkout instanceof GitCheckout && this.checkout.git;
    const loose = git ? (await git.status(there)).untracked : there;
    return loose.length > 0
      ? [
          `These appeared while a probe or check ran, and are not part of the change: ${someOf(loose)}.`,
        ]
      : [];
  }

  async commitOf(tree: string): Promise<string | null> {
    const now = await this.checkout.latest();
    const isCommitted = now.head && now.tree === tree && now.uncommitted.length === 0;
    return isCommitted && this.checkout instanceof GitCheckout
      ? this.checkout.productCommit()
      : null;
  }

  async account(): Promise<Account> {
    const { run } = this.spec.state;
    // What a verifier changes is never part of the spec's work.
    const changes =
      run && run.role !== "verifier"
        ? await this.checkout.changes(run.tree, (await this.checkout.latest()).tree)
        : [];
    return { changes, usage: this.usage };
  }

  commitMessage(kind: string, lead = ""): string {
    return commitMessage(kind, `${lead}${this.spec.state.title}`, this.spec.id);
  }

  /** Changes that are not known to be the agent's, unless it has written the file since. */
  async disputed(): Promise<string[]> {
    if (this.#disputed.size === 0) return [];
    const { changes } = await this.account();
    return changes
      .filter(({ path, after }) => this.#disputed.get(path) === after)
      .map(({ path }) => path);
  }

  /** Notes the uncommitted product as this spec's own. With a message, it goes into the next commit. */
  async leave(message?: string): Promise<void> {
    const { tree, uncommitted } = await this.checkout.latest();
    specNotes(this.spec).update({
      left: uncommitted.length > 0 ? { tree, message, except: await this.disputed() } : undefined,
    });
  }
}

/** Every start of a run has a folder of its own, even where a failed one had the same name. */
export function runFolder({ project, id, state, events }: SpecLog, role: Role): string {
  const starts = events.filter(({ type }) => type === "run-started").length + (state.run ? 0 : 1);
  return join(project.stateDir, "runs", id, `${starts}-${nextRunName(state, role)}`);
}
