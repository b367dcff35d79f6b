import { basename, join } from "node:path";
import type { CommandOf } from "../../../machines/commands.js";
import { failedChecks, type Evidence, type Proof } from "../../../machines/evidence.js";
import { verdicts } from "../../../machines/verdicts.js";
import { proofNames } from "../../../machines/shortfalls.js";
import { mergeChanges } from "../../../machines/state.js";
import { recordedTrials, type Trial } from "../../../machines/trials.js";
import { TRAILER } from "../../documents/commit-message.js";
import { someOf } from "../../documents/text.js";
import { planBreakage } from "../../proof/breakage.js";
import { touchesTests } from "../../proof/review.js";
import { fingerprintOf } from "../../store/contract-files.js";
import { specNotes } from "../../store/notes.js";
import { freshSavedPath } from "../../store/saved.js";
import { GitCheckout } from "../../workspace/git-checkout.js";
import { SIMPLIFIER_OFF } from "../view/status.js";
import type { Bench } from "./bench.js";
import { gatherEvidence, proveAndCommit } from "./prove-and-commit.js";
import type { RoleSteps } from "./role-steps.js";

export const simplifierSteps: RoleSteps = {
  async prepare(bench) {
    const { checkout, config } = bench;
    const { tree } = await checkout.latest();
    if (!(await isVerified(bench, tree)))
      await bench.record({ type: "notice-product-change", tree });
    else if (!config.simplifier)
      await finish(bench, { outcome: "skipped", reason: SIMPLIFIER_OFF });
    else if (checkout instanceof GitCheckout && (await checkout.git.isInsideWorkTree()))
      return true;
    else
      await finish(bench, {
        outcome: "skipped",
        reason: "It needs Git, so that its edits can be undone.",
      });
    return false;
  },

  async judge(bench) {
    const { run, spec, checkout, config } = bench;
    const verified = spec.state.evidence?.proofs ?? [];
    const { changes } = await bench.account();
    if (changes.length === 0) return finish(bench, { outcome: "done" });

    if ((await committedByOthers(bench)).length > 0)
      return undo(bench, "The product was committed to during its run.");

    const isTest = await Promise.all(
      changes.map((change) => touchesTests(checkout, config.proof.testFiles, change)),
    );
    const tests = changes.filter((_, index) => isTest[index]).map(({ path }) => path);
    if (tests.length > 0) return undo(bench, `It edited tests: ${someOf(tests)}.`);

    const message = bench.commitMessage("refactor", "simplify ");
    const gather = async () => gatherEvidence(bench, await movedTrials(bench));
    const { evidence } = await proveAndCommit(
      bench,
      gather,
      (seen) => !lossIn(seen, verified),
      message,
    );
    const loss = lossIn(evidence, verified);
    if (loss) return undo(bench, loss);
    if (evidence.hookFailure !== undefined) {
      return run.attempt < run.maxAttempts
        ? bench.record({ type: "retry-simplifier", evidence })
        : undo(bench, `A Git hook refused its commit: ${evidence.hookFailure}`);
    }
    await bench.leave(message);
    // A proof that the owner accepted as weak does not become strong by running again.
    const proofs = evidence.proofs.map((proof, index) => worseOf(proof, verified[index]));
    await finish(bench, { outcome: "done", evidence: { ...evidence, proofs } });
  },

  fail: (bench, message) =>
    bench.spec.state.run
      ? undo(bench, message)
      : finish(bench, { outcome: "skipped", reason: message }),

  async tidy(bench, how) {
    if (how === "pause") noteUndoing(bench, await revertEdits(bench));
  },
};

/** The files that the simplifier is given: this spec's, and all that are not committed. */
export async function simplifierFiles({ spec, checkout }: Bench): Promise<string[]> {
  const { uncommitted } = await checkout.latest();
  return [
    ...new Set([
      ...spec.state.changes.filter(({ after }) => after).map(({ path }) => path),
      ...uncommitted,
    ]),
  ];
}

/** A repository made since the verification gives the same files another kind of hash. */
async function isVerified({ spec, checkout }: Bench, tree: string): Promise<boolean> {
  const verified = spec.state.evidence?.tree;
  if (tree === verified || tree.length === verified?.length) return tree === verified;
  const { PlainCheckout } = await import("../../workspace/plain-checkout.js");
  return (await new PlainCheckout(spec.project, checkout.rules).snapshot()).tree === verified;
}

/** The simplifier's breakage stands in only for one that no longer applies. */
function movedTrials({ spec, run, checkout, config }: Bench): Promise<Trial[]> {
  return Promise.all(
    recordedTrials(spec.state).map(async (trial) => {
      const moved = run.handoff?.acceptanceCriteria.find(
        ({ id }) => id === trial.criterion,
      )?.breakage;
      if (!moved || trial.probe === null) return trial;
      return planBreakage(checkout, config.proof.testFiles, trial.criterion, trial.breakage).then(
        () => trial,
        () => ({ ...trial, breakage: moved }),
      );
    }),
  );
}

const rank = ({ verdict }: Proof) => verdicts.indexOf(verdict);

const worseOf = (now: Proof, before = now) => (rank(before) < rank(now) ? before : now);

function lossIn(evidence: Evidence, verified: Proof[]): string | undefined {
  const lost = evidence.proofs.find((proof, index) => rank(proof) < rank(verified[index] ?? proof));
  if (lost)
    return `After its edits ${proofNames[lost.source]} of ${lost.criterion} was ${lost.verdict}. ${lost.reason}`;
  const [check] = failedChecks(evidence);
  return check && `After its edits the check \`${check.command}\` failed.`;
}

/** Commits made during the run are the owner's, and are never undone. */
async function committedByOthers({ checkout, run }: Bench): Promise<string[]> {
  return run.head && checkout instanceof GitCheckout
    ? checkout.committedSince(run.head, TRAILER)
    : [];
}

/** Returns the path of the patch that keeps the edits, if there were any. */
async function revertEdits(bench: Bench): Promise<string | null> {
  const { checkout, run, spec } = bench;
  await bench.ready();
  const { tree } = await checkout.snapshot();
  const owners = await committedByOthers(bench);
  const edits = (await checkout.changes(run.tree, tree)).filter(
    ({ path }) => !owners.includes(path),
  );
  if (edits.length === 0 || !(checkout instanceof GitCheckout)) return null;

  const patch = freshSavedPath(spec.project, `${spec.id}-${run.name}.patch`);
  await checkout.savePatch(run.tree, tree, patch);
  await checkout.revert(edits, run.tree);
  await checkout.snapshot();
  if (owners.length === 0)
    await bench.leave(bench.commitMessage("revert", "undo the simplifier's edits to "));
  return patch;
}

function noteUndoing({ spec }: Bench, patch: string | null): void {
  if (patch)
    specNotes(spec).update({
      notice: `The edits made during the simplifier's run were undone, and are kept in ${patch}`,
    });
}

async function undo(bench: Bench, reason: string): Promise<void> {
  const patch = await revertEdits(bench);
  const { tree } = await bench.checkout.latest();
  if (tree === bench.run.tree)
    return finish(bench, { outcome: "undone", reason, patch: patch && basename(patch) });
  noteUndoing(bench, patch);
  await bench.record(
    { type: "stop-run", account: await bench.account() },
    { type: "notice-product-change", tree },
  );
}

async function finish(
  bench: Bench,
  ending: Pick<CommandOf<"finish">, "outcome"> & Partial<CommandOf<"finish">>,
): Promise<void> {
  const { state, project } = bench.spec;
  const account = await bench.account();
  const fingerprints = mergeChanges(state.changes, account.changes).map(({ path }) => [
    path,
    fingerprintOf(join(project.root, path)),
  ]);
  await bench.record({
    type: "finish",
    reason: null,
    patch: null,
    evidence: null,
    ...ending,
    fingerprints: Object.fromEntries(fingerprints),
    account,
  });
}
