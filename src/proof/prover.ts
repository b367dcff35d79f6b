import type { Check, Proof } from "../../machines/evidence.js";
import type { Trial } from "../../machines/trials.js";
import { someOf } from "../documents/text.js";
import type { ProofStep } from "../protocol/status.js";
import { Shell, type ShellSetting } from "./shell.js";
import { Stocktaker, type StockSetting } from "./stocktaker.js";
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

export interface ProofSetting
  extends TrialSetting, StockSetting, Pick<ShellSetting, "supervisor" | "signal" | "outputFolder"> {
  onProgress(line: string, step?: ProofStep): void;
}

/** Runs checks and proofs on one product tree. Whoever makes one holds the checkout's lock. */
export class Prover {
  readonly #setting: ProofSetting;
  readonly #shell: Shell;
  readonly #runner: TrialRunner;
  readonly #stock: Stocktaker;
  readonly #upshots = new Map<string, Upshot>();

  constructor(setting: ProofSetting, tree: string) {
    this.#setting = setting;
    this.#stock = new Stocktaker(setting, tree);
    this.#shell = new Shell({
      ...setting,
      root: setting.project.root,
      timeoutSeconds: setting.config.timeoutSeconds,
    });
    this.#runner = new TrialRunner(setting, this.#shell, (step) => this.#tell(step));
  }

  get tree(): string {
    return this.#stock.tree;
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
    await this.#stock.afterChecks();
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
    const upshots = new Map<Trial, Upshot>();
    for (const trial of groupedByProbe(trials)) {
      const { criterion, source, observation = "" } = trial;
      const upshot: Upshot = isProbed(trial)
        ? (this.#knownUpshot(trial) ?? (await this.#try(specId, trial)))
        : { verdict: "attested", reason: observation };
      this.#tell({ criterion, source, step: "verdict", outcome: upshot.verdict });
      upshots.set(trial, upshot);
    }
    this.#runner.settleTimes();

    const unheard = await this.#stock.afterAllProbes();
    if (unheard.length > 0) this.#upshots.clear();
    return trials.flatMap((trial) => {
      const { criterion, source, probe, breakage } = trial;
      const upshot = upshots.get(trial);
      return upshot ? { criterion, source, probe, breakage, ...doubted(upshot, unheard) } : [];
    });
  }

  #knownUpshot(trial: Trial): Upshot | undefined {
    const known = this.#upshots.get(trialKey(trial));
    // A compile error is the right failure for one criterion and the wrong one for another.
    const isTransferable =
      known?.verdict === "inconclusive"
        ? !trial.failsByCompile
        : trial.failsByCompile || known?.reason !== BY_COMPILE;
    return isTransferable ? known : undefined;
  }

  async #try(specId: string, trial: ProbedTrial): Promise<Upshot> {
    const [outcome] = await Promise.allSettled([this.#runner.run(specId, trial)]);
    const altered = await this.#stock.afterProbe();
    if (outcome.status === "rejected") {
      await this.#stock.afterAllProbes();
      throw outcome.reason;
    }
    if (altered.length > 0) this.#runner.dropBaseline();

    const upshot = doubted(outcome.value, altered);
    this.#upshots.set(trialKey(trial), upshot);
    return upshot;
  }

  #tell(proofStep: ProofStep): void {
    const { criterion, source, step, outcome } = proofStep;
    this.#setting.onProgress(
      `${criterion} (${source}) ${step === "verdict" ? "" : `${step}: `}${outcome}`,
      proofStep,
    );
  }
}

/** A probe that changes the product proves nothing about it. A worse verdict stands. */
function doubted(upshot: Upshot, altered: string[]): Upshot {
  if (altered.length === 0 || ["failed", "survived", "attested"].includes(upshot.verdict))
    return upshot;
  return {
    ...upshot,
    ...inconclusive(`Product files changed while the probe ran: ${someOf(altered)}.`),
  };
}

const isProbed = (trial: Trial): trial is ProbedTrial => trial.probe !== null;

function groupedByProbe(trials: Trial[]): Trial[] {
  const probes = trials.map(probeKey);
  return trials.toSorted((a, b) => probes.indexOf(probeKey(a)) - probes.indexOf(probeKey(b)));
}

const trialKey = (trial: Pick<Trial, "probe" | "files" | "breakage">) =>
  probeKey(trial) + JSON.stringify(trial.breakage);
