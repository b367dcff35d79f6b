import { join } from "node:path";
import type { Change } from "../../machines/events.js";
import type { Check, Proof } from "../../machines/evidence.js";
import { Refusal } from "../../machines/refusal.js";
import type { Trial } from "../../machines/trials.js";
import type { Project } from "../config/project.js";
import type { Config } from "../config/schema.js";
import { shorten, someOf } from "../documents/text.js";
import type { ProofStep } from "../protocol/status.js";
import { checkoutNotes } from "../store/notes.js";
import type { Checkout } from "../workspace/checkout.js";
import { planBreakage, type PlannedFile } from "./breakage.js";
import { stampAsNow, stampIfSeen } from "./file-times.js";
import { withProbeFiles } from "./probe-files.js";
import type { ByproductList } from "./product-checkout.js";
import { Shell, type Outcome, type ShellSetting } from "./shell.js";
import { ending, inconclusive, judge } from "./verdict.js";
import { whileBroken } from "./while-broken.js";
import { newCompileError, unparsableFile } from "./wrong-reason.js";

export interface ProofSetting extends Pick<
  ShellSetting,
  "env" | "supervisor" | "signal" | "mask" | "outputFolder"
> {
  project: Project;
  checkout: Checkout;
  config: Config["proof"];
  /** Where new untracked files are noted. The checkout overlooks those of the same list. */
  byproducts: ByproductList;
  /** Hears of product files that changed while a probe ran, also one that was cut short. */
  onAltered?: (changes: Change[]) => void;
  onProgress(line: string, step?: ProofStep): void;
  /** Called once files are broken, and once they are restored. */
  onFilesChanged?: () => void;
  /** Resolves when files may be broken. */
  ready?(): Promise<void>;
}

type Upshot = Pick<Proof, "verdict" | "reason" | "green" | "red" | "restored">;
type ProbeRun = Outcome & { buildFailed: boolean };

/** Runs checks and proofs on one product tree. Whoever makes one holds the checkout's lock. */
export class Prover {
  readonly #setting: ProofSetting;
  readonly #shell: Shell;
  #tree: string;
  readonly #upshots = new Map<string, Upshot>();
  /** The very last run, if it was green: the same command's baseline for its next breakage. */
  #baseline: { key: string; run: ProbeRun } | undefined;

  constructor(setting: ProofSetting, tree: string) {
    this.#setting = setting;
    this.#tree = tree;
    this.#shell = new Shell({
      ...setting,
      root: setting.project.root,
      timeoutSeconds: setting.config.timeoutSeconds,
    });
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
    const probes = trials.map(probeKey);
    const touched = new Set<string>();
    for (const trial of trials.toSorted(
      (a, b) => probes.indexOf(probeKey(a)) - probes.indexOf(probeKey(b)),
    )) {
      const { criterion, source, probe, breakage, observation = "" } = trial;
      const upshot =
        probe === null
          ? { verdict: "attested" as const, reason: observation }
          : await this.#tryOnce(specId, { ...trial, probe }, touched);
      this.#tell({ criterion, source, step: "verdict", outcome: upshot.verdict });
      proofs.set(trial, { criterion, source, probe, breakage, ...upshot });
    }
    touched.forEach(stampAsNow);
    return trials.flatMap((trial) => proofs.get(trial) ?? []);
  }

  async #tryOnce(
    specId: string,
    trial: Trial & { probe: string },
    touched: Set<string>,
  ): Promise<Upshot> {
    const known = this.#upshots.get(trialKey(trial));
    // A compile error is the right failure for one criterion and the wrong one for another.
    const isTransferable =
      known &&
      (known.verdict === "inconclusive"
        ? !trial.failsByCompile
        : trial.failsByCompile || known.reason !== BY_COMPILE);
    if (isTransferable) return known;

    const [outcome] = await Promise.allSettled([
      withProbeFiles(this.#setting.project, trial.files, (env) =>
        this.#try(specId, trial, env, touched),
      ),
    ]);
    const altered = await this.#takeStock();
    this.#setting.onAltered?.(altered);
    if (outcome.status === "rejected") throw outcome.reason;

    let upshot = outcome.value;
    if (altered.length > 0 && upshot.verdict !== "failed" && upshot.verdict !== "survived") {
      upshot = {
        ...upshot,
        ...inconclusive(
          `Product files changed while the probe ran: ${someOf(altered.map(({ path }) => path))}.`,
        ),
      };
    }
    this.#upshots.set(trialKey(trial), upshot);
    return upshot;
  }

  async #try(
    specId: string,
    trial: Trial & { probe: string },
    env: NodeJS.ProcessEnv,
    touched: Set<string>,
  ): Promise<Upshot> {
    const { project, checkout, config, mask } = this.#setting;
    const run = (step: ProofStep["step"]) => this.#runProbe(trial, step, env);

    await this.#setting.ready?.();
    const files = await planBreakage(
      checkout,
      config.testFiles,
      trial.criterion,
      trial.breakage,
    ).catch((error: unknown) => (error instanceof Refusal ? error : Promise.reject(error)));
    for (const path of files instanceof Refusal
      ? []
      : files.map((file) => join(project.root, file.path))) {
      if (!touched.has(path)) stampIfSeen(path);
      touched.add(path);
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
    trial: Trial & { probe: string },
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
    this.#tell({ criterion, source, step, outcome: passed ? "passed" : ending(run.execution) });
    return run;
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
    if (altered.length > 0) this.#baseline = undefined;
    return altered;
  }
}

const BY_COMPILE =
  "The probe passed, did not compile under the breakage, as the criterion allows, and passed again.";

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

const usesProbeDir = (probe: string | null) => probe?.includes("MAESTRO_PROBE_DIR");

const probeKey = ({ probe, files }: Pick<Trial, "probe" | "files">) =>
  JSON.stringify([probe, usesProbeDir(probe) ? files : null]);

const trialKey = (trial: Pick<Trial, "probe" | "files" | "breakage">) =>
  probeKey(trial) + JSON.stringify(trial.breakage);
