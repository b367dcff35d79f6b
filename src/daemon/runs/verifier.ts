import { probeFilesOf } from "../../../machines/handoff-parts.js";
import { Refusal } from "../../../machines/refusal.js";
import { criteriaOf } from "../../../machines/state.js";
import { claimedTrials, crossTrials, recordedTrials } from "../../../machines/trials.js";
import { someOf } from "../../documents/text.js";
import { reviewTests } from "../../proof/review.js";
import { freshSavedPath } from "../../store/saved.js";
import type { Bench } from "./bench.js";
import { gatherEvidence } from "./prove-and-commit.js";
import { holdAfterFailure, type RoleSteps } from "./role-steps.js";

export const verifierSteps: RoleSteps = {
  /** Evidence is bound to one tree. On any other, the builder's has to be gathered again. */
  async prepare(bench) {
    const { state } = bench.spec;
    if ((await bench.checkout.latest()).tree === state.evidence?.tree) return true;
    const trials = recordedTrials(state).filter(({ source }) => source === "builder");
    await bench.record({ type: "recheck", evidence: await gatherEvidence(bench, trials) });
    return true;
  },

  async admit(bench) {
    await bench.checkout.snapshot();
    await refuseModifiedProduct(bench);
  },

  async judge(bench) {
    await refuseModifiedProduct(bench);
    const { run, spec, checkout, config } = bench;
    const { evidence: built, changes } = spec.state;
    const builderProofs = built?.proofs.filter(({ source }) => source === "builder") ?? [];
    const own = claimedTrials(
      "verifier",
      criteriaOf(spec.state),
      run.handoff?.acceptanceCriteria ?? [],
      probeFilesOf(run.handoff),
    );

    const prover = await bench.prover();
    prover.recall([...builderProofs, ...run.rejected.flatMap(({ evidence }) => evidence.proofs)]);
    const proofs = await prover.prove(spec.id, [...own, ...crossTrials(own, builderProofs)]);
    await bench.record({
      type: "judge-verification",
      evidence: await bench.evidence({
        tree: run.tree,
        checks: built?.checks ?? [],
        proofs: [...builderProofs, ...proofs],
      }),
      testFindings: (await reviewTests(checkout, config.proof.testFiles, changes)).findings,
      account: await bench.account(),
    });
  },

  fail: holdAfterFailure,
};

/** The difference may be the owner's, so it is saved before the verifier is told to undo it. */
async function refuseModifiedProduct({ checkout, run, spec }: Bench): Promise<void> {
  const { tree } = await checkout.latest();
  const changes = await checkout.changes(run.tree, tree);
  if (changes.length === 0) return;
  const patch = freshSavedPath(spec.project, `${spec.id}-${run.name}.patch`);
  await checkout.savePatch(run.tree, tree, patch);
  throw new Refusal(
    "PRODUCT_FILES_MODIFIED",
    `These files differ from the candidate: ${someOf(
      changes.map(({ path }) => path),
      20,
    )}. The difference is saved in ${patch}.`,
    "Put the files back as they were, and report what you found instead of mending it. Your own tests go in `files`.",
  );
}
