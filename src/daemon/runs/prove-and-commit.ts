import type { Evidence } from "../../../machines/evidence.js";
import type { Trial } from "../../../machines/trials.js";
import { excerptOf } from "../../proof/shell.js";
import { commitPaths } from "../../workspace/commit.js";
import type { Bench } from "./bench.js";
import { committing } from "./blockers.js";

/** A formatter settles after one rewrite. A hook that is still at it after this many never will. */
const MAX_REWRITES = 3;

/** Runs the checks, which may format files, and then the trials on the tree that results. */
export async function gatherEvidence(
  bench: Bench,
  trials: Trial[],
  earlier: Evidence[] = [],
): Promise<Evidence> {
  const prover = await bench.prover();
  const checks = await prover.check(bench.config.checks);
  const { tree } = prover;
  prover.recall(earlier.flatMap((evidence) => (evidence.tree === tree ? evidence.proofs : [])));
  return bench.evidence({ tree, checks, proofs: await prover.prove(bench.spec.id, trials) });
}

/**
 * Commits the product, with the owner's hooks, if `accepts` its evidence. What ends up committed
 * is what was proven: a hook that rewrites files means proving again.
 */
export async function proveAndCommit(
  bench: Bench,
  gather: () => Promise<Evidence>,
  accepts: (evidence: Evidence) => boolean,
  message: string,
): Promise<{ evidence: Evidence; rewritten: boolean }> {
  const checkout = committing(bench.config, bench.checkout);
  for (let rewrites = 0; ; rewrites++) {
    const evidence = await gather();
    const ending = (more?: Partial<Evidence>) => ({
      evidence: { ...evidence, ...more },
      rewritten: rewrites > 0,
    });
    if (!checkout || !accepts(evidence)) return ending();

    await bench.ledger.drained();
    await bench.ready(bench.signal);
    const signal = AbortSignal.any([
      bench.signal,
      AbortSignal.timeout(Math.ceil(bench.config.proof.timeoutSeconds * 1000)),
    ]);
    const disputed = await bench.disputed();
    const paths = (await checkout.latest()).uncommitted.filter((path) => !disputed.includes(path));
    const outcome = await commitPaths(checkout.git, paths, {
      message,
      hooks: true,
      signal,
    });
    bench.signal.throwIfAborted();

    const now = await checkout.snapshot();
    if (now.tree === evidence.tree) {
      if (outcome.kind === "rejected")
        return ending({ hookFailure: excerptOf(bench.mask(outcome.message), false) });
      return ending({ commit: await bench.commitOf(evidence.tree) });
    }
    if (rewrites === MAX_REWRITES)
      return ending({ hookFailure: "A hook changes product files again at every commit." });
  }
}
