import { statSync } from "node:fs";
import { join } from "node:path";
import { holdsUp } from "../../../machines/evidence.js";
import { escalationsOf } from "../../../machines/handoff-parts.js";
import { criteriaOf, latestResult } from "../../../machines/state.js";
import { claimedTrials } from "../../../machines/trials.js";
import { checkoutNotes } from "../../store/notes.js";
import type { Bench } from "./bench.js";
import { gatherEvidence, proveAndCommit } from "./prove-and-commit.js";
import { holdAfterFailure, type RoleSteps } from "./role-steps.js";

const partialWork = (bench: Bench) => bench.commitMessage("chore", "save partial work on ");

export const builderSteps: RoleSteps = {
  async judge(bench) {
    const { run, spec } = bench;
    await adoptRewrittenByproducts(bench);
    if (escalationsOf(run.handoff).length > 0) {
      await bench.leave(partialWork(bench));
      return bench.record({
        type: "judge-build",
        evidence: null,
        rewritten: false,
        account: await bench.account(),
      });
    }

    const trials = claimedTrials(
      "builder",
      criteriaOf(spec.state),
      run.handoff?.acceptanceCriteria ?? [],
    );
    const earlier = run.rejected.map(({ evidence }) => evidence);
    const message = bench.commitMessage(latestResult(spec.state, "verifier") ? "fix" : "feat");
    const { evidence, rewritten } = await proveAndCommit(
      bench,
      () => gatherEvidence(bench, trials, earlier),
      holdsUp,
      message,
    );

    // If the run ends here, what is still uncommitted follows as soon as Git allows.
    await bench.leave(
      holdsUp(evidence)
        ? message
        : evidence.hookFailure === undefined
          ? partialWork(bench)
          : undefined,
    );
    await bench.record({
      type: "judge-build",
      evidence,
      rewritten,
      account: await bench.account(),
    });
  },

  async fail(bench, message) {
    if (bench.spec.state.run) await bench.leave();
    await holdAfterFailure(bench, message);
  },

  tidy: (bench, how) => bench.leave(how === "pause" ? partialWork(bench) : undefined),
};

/** A file that a probe once left behind is product after all, once the builder has written it. */
async function adoptRewrittenByproducts({ spec, checkout }: Bench): Promise<void> {
  const turnBegan =
    spec.events.findLast(({ type }) => type === "run-started" || type === "attempt-rejected")?.at ??
    "";
  const isUntouched = (path: string) =>
    (statSync(join(spec.project.root, path), { throwIfNoEntry: false })?.ctimeMs ?? Infinity) <
    Date.parse(turnBegan);
  const notes = checkoutNotes(spec.project);
  const { byproducts = [] } = notes.read();
  if (byproducts.every(isUntouched)) return;
  notes.update({ byproducts: byproducts.filter(isUntouched) });
  await checkout.snapshot();
}
