import { join } from "node:path";
import type { Proof } from "../../machines/evidence.js";
import { Refusal } from "../../machines/refusal.js";
import type { Trial } from "../../machines/trials.js";
import type { Project } from "../config/project.js";
import type { Config } from "../config/schema.js";
import { shorten } from "../documents/text.js";
import type { ProofStep } from "../protocol/status.js";
import type { Checkout } from "../workspace/checkout.js";
import { planBreakage, type PlannedFile } from "./breakage.js";
import { stampAsNow, stampIfSeen } from "./file-times.js";
import { withProbeFiles } from "./probe-files.js";
import type { Outcome, Shell, ShellSetting } from "./shell.js";
import { ending, inconclusive, judge } from "./verdict.js";
import { whileBroken } from "./while-broken.js";
import { newCompileError, unparsableFile } from "./wrong-reason.js";

export interface TrialSetting extends Pick<ShellSetting, "env" | "mask"> {
  project: Project;
  checkout: Checkout;
  config: Config["proof"];
  /** Called once files are broken, and once they are restored. */
  onFilesChanged?: () => void;
  /** Resolves when files may be broken. */
  ready?(): Promise<void>;
}

export type ProbedTrial = Trial & { probe: string };
export type Upshot = Pick<Proof, "verdict" | "reason" | "green" | "red" | "restored">;
type ProbeRun = Outcome & { buildFailed: boolean };

export const BY_COMPILE =
  "The probe passed, did not compile under the breakage, as the criterion allows, and passed again.";

/** Runs a probe green, under its breakage, and green again. */
export class TrialRunner {
  readonly #setting: TrialSetting;
  readonly #shell: Shell;
  readonly #onStep: (step: ProofStep) => void;
  /** The very last run, if it was green: the same command's baseline for its next breakage. */
  #baseline: { key: string; run: ProbeRun } | undefined;
  readonly #stamped = new Set<string>();

  constructor(setting: TrialSetting, shell: Shell, onStep: (step: ProofStep) => void) {
    this.#setting = setting;
    this.#shell = shell;
    this.#onStep = onStep;
  }

  run(specId: string, trial: ProbedTrial): Promise<Upshot> {
    return withProbeFiles(this.#setting.project, trial.files, (env) =>
      this.#try(specId, trial, env),
    );
  }

  /** For when the product is no longer the one that the last probe passed on. */
  dropBaseline(): void {
    this.#baseline = undefined;
  }

  /** Brings the times of the files that were broken back to the present. */
  settleTimes(): void {
    this.#stamped.forEach(stampAsNow);
    this.#stamped.clear();
  }

  async #try(specId: string, trial: ProbedTrial, env: NodeJS.ProcessEnv): Promise<Upshot> {
    const { project, checkout, config, mask } = this.#setting;
    const run = (step: ProofStep["step"]) => this.#runProbe(trial, step, env);

    await this.#setting.ready?.();
    const files = await planBreakage(
      checkout,
      config.testFiles,
      trial.criterion,
      trial.breakage,
    ).catch((error: unknown) => (error instanceof Refusal ? error : Promise.reject(error)));
    const planned = files instanceof Refusal ? [] : files;
    for (const path of planned.map((file) => join(project.root, file.path))) {
      if (!this.#stamped.has(path)) stampIfSeen(path);
      this.#stamped.add(path);
    }

    const green = this.#baseline?.key === probeKey(trial) ? this.#baseline.run : await run("green");
    if (green.execution.exitCode !== 0) {
      const what = green.buildFailed ? "`proof.build`" : "The probe";
      return {
        verdict: "failed",
        reason: `${what} ${ending(green.execution)} on the unbroken code.`,
        green: green.execution,
      };
    }
    if (files instanceof Refusal)
      return {
        verdict: "stale",
        reason: `The breakage no longer applies. ${files.message}`,
        green: green.execution,
      };

    await this.#setting.ready?.();
    const red = await whileBroken(this.#setting, specId, files, () => run("broken"));
    if (!red)
      return {
        ...inconclusive("A file to be broken changed while the probe ran."),
        green: green.execution,
      };
    const restored = await run("restored");

    const compileError = red.execution.exitCode
      ? await compileErrorOf(files, green, red, this.#setting.env)
      : undefined;
    const judgement = judge(
      red.execution,
      restored.execution,
      compileError && !trial.failsByCompile ? shorten(mask(compileError), 300) : undefined,
    );
    if (judgement.verdict === "proven" && compileError) judgement.reason = BY_COMPILE;
    return {
      ...judgement,
      green: green.execution,
      red: red.execution,
      restored: restored.execution,
    };
  }

  async #runProbe(
    trial: ProbedTrial,
    step: ProofStep["step"],
    env: NodeJS.ProcessEnv,
  ): Promise<ProbeRun> {
    const label = `${trial.criterion}-${trial.source}-${step}`.replace(/[^\w-]/g, "");
    const { build } = this.#setting.config;
    const built = build ? await this.#shell.run(build, `${label}-build`) : undefined;
    const buildFailed = !!built && built.execution.exitCode !== 0;
    const run = {
      ...(buildFailed ? built : await this.#shell.run(trial.probe, label, env)),
      buildFailed,
    };

    const passed = run.execution.exitCode === 0;
    this.#baseline = passed && step !== "broken" ? { key: probeKey(trial), run } : undefined;
    const { criterion, source } = trial;
    this.#onStep({ criterion, source, step, outcome: passed ? "passed" : ending(run.execution) });
    return run;
  }
}

async function compileErrorOf(
  files: PlannedFile[],
  green: ProbeRun,
  red: ProbeRun,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  const said = newCompileError(green.output, red.output, files);
  if (said || red.buildFailed) return said ?? "`proof.build` fails.";
  const file = await unparsableFile(files, env);
  return file && `${file} no longer parses.`;
}

export const usesProbeDir = (probe: string | null) => probe?.includes("MAESTRO_PROBE_DIR");

export const probeKey = ({ probe, files }: Pick<Trial, "probe" | "files">) =>
  JSON.stringify([probe, usesProbeDir(probe) ? files : null]);
