import { join, normalize } from "node:path";
import type { Change } from "../../machines/events.js";
import type { Check, Proof } from "../../machines/evidence.js";
import type { Trial } from "../../machines/trials.js";
import { someOf } from "../documents/text.js";
import type { ProofStep } from "../protocol/status.js";
import { checkoutNotes } from "../store/notes.js";
import { statKey } from "../workspace/checkout.js";
import type { ByproductList } from "./product-checkout.js";
import { Shell, type ShellSetting } from "./shell.js";
import {
  BY_COMPILE,
  probeKey,
  TrialRunner,
  usesProbeDir,
  type ProbedTrial,
  type TrialSetting,
  type Upshot,
} from "./trial-runner.js";
import { ending, inconclusive } from "./verdict.js";

/** In a large checkout, the trials that begin within this time share one look at the product. */
const SHARED_LOOK_MS = 3000;

export interface ProofSetting
  extends TrialSetting, Pick<ShellSetting, "supervisor" | "signal" | "outputFolder"> {
  /** Where new untracked files are noted. The checkout overlooks those of the same list. */
  byproducts: ByproductList;
  /** Hears of product files that changed while a probe ran, also one that was cut short. */
  onAltered?: (changes: Change[]) => void;
  onProgress(line: string, step?: ProofStep): void;
}

/** Runs checks and proofs on one product tree. Whoever makes one holds the checkout's lock. */
export class Prover {
  readonly #setting: ProofSetting;
  readonly #shell: Shell;
  readonly #runner: TrialRunner;
  #tree: string;
  readonly #upshots = new Map<string, Upshot>();

  constructor(setting: ProofSetting, tree: string) {
    this.#setting = setting;
    this.#tree = tree;
    this.#shell = new Shell({
      ...setting,
      root: setting.project.root,
      timeoutSeconds: setting.config.timeoutSeconds,
    });
    this.#runner = new TrialRunner(setting, this.#shell, (step) => this.#tell(step));
  }

  /** The product tree as the last check or probe left it. */
  get tree(): string {
    return this.#tree;
  }

  async check(commands: string[]): Promise<Check[]> {
    if (commands.length === 0) return [];
    const { build } = this.#setting.config;
    // A failed build shows in the checks and in every probe.
    if (build) await this.#shell.run(build, "build");
    const checks: Check[] = [];
    for (const command of commands) {
      const { execution } = await this.#shell.run(command, "check");
      this.#setting.onProgress(
        `check \`${command}\` ${execution.exitCode === 0 ? "passed" : ending(execution)}`,
      );
      checks.push({ command, ...execution });
    }
    await this.#takeStock();
    return checks;
  }

  /** Spares trials that were proven before on this same tree. */
  recall(proofs: Proof[]): void {
    for (const { verdict, reason, probe, breakage, green, red, restored } of proofs) {
      if (verdict !== "proven" || usesProbeDir(probe)) continue;
      this.#upshots.set(trialKey({ probe, breakage, files: {} }), {
        verdict,
        reason,
        green,
        red,
        restored,
      });
    }
  }

  /** One proof for each trial, in their order. They run grouped by probe, to share green runs. */
  async prove(specId: string, trials: Trial[]): Promise<Proof[]> {
    const proofs = new Map<Trial, Proof>();
    const waiting = new Set(groupedByProbe(trials));
    for (const next of waiting) {
      const known = this.#knownUpshot(next);
      const settled = known ? new Map([[next, known]]) : await this.#trySome(specId, waiting);
      for (const [trial, upshot] of settled) {
        const { criterion, source, probe, breakage } = trial;
        this.#tell({ criterion, source, step: "verdict", outcome: upshot.verdict });
        proofs.set(trial, { criterion, source, probe, breakage, ...upshot });
        waiting.delete(trial);
      }
    }
    this.#runner.settleTimes();
    return trials.flatMap((trial) => proofs.get(trial) ?? []);
  }

  #knownUpshot(trial: Trial): Upshot | undefined {
    if (!isProbed(trial)) return { verdict: "attested", reason: trial.observation ?? "" };
    const known = this.#upshots.get(trialKey(trial));
    // A compile error is the right failure for one criterion and the wrong one for another.
    const isTransferable =
      known?.verdict === "inconclusive"
        ? !trial.failsByCompile
        : trial.failsByCompile || known?.reason !== BY_COMPILE;
    return isTransferable ? known : undefined;
  }

  /** Tries the first of these trials, and those that may share its look at the product. */
  async #trySome(specId: string, waiting: Iterable<Trial>): Promise<Map<Trial, Upshot>> {
    const tried = new Map<ProbedTrial, Upshot>();
    const until = performance.now() + (this.#setting.checkout.isLarge ? SHARED_LOOK_MS : 0);
    const altered = await this.#alteredBy(async () => {
      for (const trial of waiting) {
        if (!isProbed(trial) || this.#knownUpshot(trial)) continue;
        const upshot = await this.#runner.run(specId, trial);
        tried.set(trial, upshot);
        this.#upshots.set(trialKey(trial), upshot);
        if (performance.now() >= until) break;
      }
    });

    const writers = await this.#writersOf(specId, altered, [...tried.keys()]);
    for (const [trial, upshot] of tried) {
      // A file that nobody is seen to write could be anyone's doing.
      const files = altered.filter((path) => writers.get(path)?.includes(trial) ?? true);
      if (files.length === 0 || upshot.verdict === "failed" || upshot.verdict === "survived")
        continue;
      Object.assign(
        upshot,
        inconclusive(`Product files changed while the probe ran: ${someOf(files)}.`),
      );
    }
    return tried;
  }

  /** Tells several suspects apart by running them once more, and seeing who writes each file. */
  async #writersOf(
    specId: string,
    paths: string[],
    suspects: ProbedTrial[],
  ): Promise<Map<string, Trial[]>> {
    const writers = new Map<string, Trial[]>();
    if (paths.length === 0 || suspects.length === 1) return writers;
    const keyOf = (path: string) => statKey(join(this.#setting.project.root, path));
    await this.#alteredBy(async () => {
      for (const trial of suspects) {
        const broken = trial.breakage.map(({ file }) => normalize(file));
        const before = paths.map(keyOf);
        await this.#runner.run(specId, trial);
        const written = paths.filter(
          (path, index) => keyOf(path) !== before[index] && !broken.includes(path),
        );
        for (const path of written) writers.set(path, [...(writers.get(path) ?? []), trial]);
      }
    });
    return writers;
  }

  /** The existing product files that changed during `work`. They are looked for however it ends. */
  async #alteredBy(work: () => Promise<void>): Promise<string[]> {
    const [outcome] = await Promise.allSettled([work()]);
    const altered = await this.#takeStock();
    this.#setting.onAltered?.(altered);
    if (outcome.status === "rejected") throw outcome.reason;
    return altered.map(({ path }) => path);
  }

  #tell(proofStep: ProofStep): void {
    const { criterion, source, step, outcome } = proofStep;
    this.#setting.onProgress(
      `${criterion} (${source}) ${step === "verdict" ? "" : `${step}: `}${outcome}`,
      proofStep,
    );
  }

  /** Notes new files as byproducts, and returns the existing product files that changed. */
  async #takeStock(): Promise<Change[]> {
    const { project, checkout, byproducts } = this.#setting;
    const changes = await checkout.changes(this.#tree, (await checkout.snapshot()).tree);
    if (changes.length === 0) return [];
    const notes = checkoutNotes(project);
    const created = changes.filter(({ before }) => !before).map(({ path }) => path);
    notes.update({ [byproducts]: [...(notes.read()[byproducts] ?? []), ...created] });
    this.#tree = (await checkout.snapshot()).tree;

    const altered = changes.filter(({ before }) => before);
    if (altered.length > 0) this.#runner.dropBaseline();
    return altered;
  }
}

const isProbed = (trial: Trial): trial is ProbedTrial => trial.probe !== null;

function groupedByProbe(trials: Trial[]): Trial[] {
  const probes = trials.map(probeKey);
  return trials.toSorted((a, b) => probes.indexOf(probeKey(a)) - probes.indexOf(probeKey(b)));
}

const trialKey = (trial: Pick<Trial, "probe" | "files" | "breakage">) =>
  probeKey(trial) + JSON.stringify(trial.breakage);
