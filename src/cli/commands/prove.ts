import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Proof } from "../../../machines/evidence.js";
import { verdictOf } from "../../../machines/verdicts.js";
import { Refusal } from "../../../machines/refusal.js";
import { describeProof } from "../../../machines/shortfalls.js";
import { recordedTrials } from "../../../machines/trials.js";
import { evaluateConfig, readConfigSource } from "../../config/load.js";
import type { Config } from "../../config/schema.js";
import { renderJunit } from "../../documents/junit.js";
import { oneLine } from "../../documents/text.js";
import { maskFor } from "../../process/mask.js";
import { takeCheckout } from "../../proof/checkout-lock.js";
import { openProduct } from "../../proof/product-checkout.js";
import { Prover } from "../../proof/prover.js";
import { VoidProof } from "../../proof/while-broken.js";
import { hasContract } from "../../store/contract-files.js";
import { specNotes } from "../../store/notes.js";
import { SpecStore } from "../../store/spec-store.js";
import { result, type Handler, type Invocation } from "../command.js";
import { selectProofs, type Selection } from "../prove-selection.js";
import { criteriaCount, paintVerdict } from "../status-text.js";
import { indent, paint, warn } from "../terminal.js";

export const prove: Handler = async (call) => {
  const { root } = call.project;
  // Like `npm test`, this is an explicit request to run the project's code, and needs no trust.
  const config = await evaluateConfig(root, await readConfigSource(root));
  const selection = await selectProofs(call, new SpecStore(call.project, config.specDirectory));
  const proofs = await replay(call, config, selection);

  const failing = [
    "failed",
    "survived",
    "inconclusive",
    ...(call.flag("strict") ? ["stale", "unproven"] : []),
  ];
  const specs = selection.map(({ spec, criteria }, index) => ({
    id: spec.id,
    contractChanged: !hasContract(spec, spec.state.approval?.contract.hash),
    criteria: criteria.map(({ id, title }) => {
      const own = proofs[index]?.filter(({ criterion }) => criterion === id) ?? [];
      const verdict = verdictOf(id, own);
      const shortfalls = own.filter((proof) => proof.verdict === verdict && verdict !== "proven");
      const runs = own.flatMap(({ green, red, restored }) => [green, red, restored]);
      return {
        id,
        title,
        verdict,
        passed: !failing.includes(verdict),
        details: [...new Set(shortfalls.map(describeProof))].join("\n\n"),
        durationMs: [...new Set(runs)].reduce((sum, run) => sum + (run?.durationMs ?? 0), 0),
      };
    }),
  }));

  const junit = call.option("junit");
  if (junit) {
    mkdirSync(dirname(junit), { recursive: true });
    writeFileSync(junit, renderJunit(specs));
  }
  const all = specs.flatMap(({ criteria }) => criteria);
  const failures = all.filter(({ passed }) => !passed).length;
  return result({
    json: { specs },
    text: (safe) =>
      [
        ...safe.specs.map(({ id, criteria, contractChanged }) =>
          [
            `\n${paint.bold(id)}${contractChanged ? paint.yellow("  Its contract was edited since; these are the approved criteria.") : ""}`,
            ...criteria.flatMap((each) => [
              `  ${each.id.padEnd(4)} ${paintVerdict(each.verdict, 12)}  ${each.title}`,
              ...(each.details ? [indent(each.details, "       ")] : []),
            ]),
          ].join("\n"),
        ),
        `\n${criteriaCount(all.length)}: ${all.filter(({ verdict }) => verdict === "proven").length} proven, ${failures} failing.`,
      ].join("\n"),
    next:
      failures > 0
        ? "Mend the code or its tests, then run `maestro prove` again."
        : all.some(({ verdict }) => verdict === "unproven" || verdict === "stale")
          ? "Nothing failed, but not all is proven. --strict fails for that too."
          : "Review the change, and merge it when you are content.",
    exitCode: failures > 0 ? 1 : 0,
  });
};

async function replay(
  { project, progress }: Invocation,
  config: Config,
  selection: Selection[],
): Promise<Proof[][]> {
  const tenancy = await takeCheckout(project);
  if (!tenancy)
    throw new Refusal(
      "CHECKOUT_BUSY",
      "A run or another proof is using this checkout.",
      "Wait for it with `maestro wait`, or end a run with `maestro pause`.",
    );

  const interrupted = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupted.abort());
  try {
    const { env } = process;
    const checkout = await openProduct(project, config.specDirectory, env, "proveByproducts");
    checkout.listen();
    const prover = new Prover(
      {
        project,
        checkout,
        env,
        config: config.proof,
        byproducts: "proveByproducts",
        supervisor: tenancy.supervisor,
        signal: interrupted.signal,
        mask: maskFor(env, project.root),
        outputFolder: join(project.stateDir, "runs", "prove"),
        onProgress: (line) => progress(paint.dim(`  ${oneLine(line)}`)),
      },
      (await checkout.snapshot()).tree,
    );
    const proofs: Proof[][] = [];
    for (const { spec, criteria } of selection) {
      progress(`Proving ${spec.id}`);
      const { notice } = specNotes(spec).read();
      if (notice) {
        warn(notice);
        specNotes(spec).update({ notice: undefined });
      }
      proofs.push(
        await prover.prove(
          spec.id,
          recordedTrials(spec.state).filter(({ criterion }) =>
            criteria.some(({ id }) => id === criterion),
          ),
        ),
      );
    }
    return proofs;
  } catch (error) {
    if (error instanceof VoidProof)
      throw new Refusal(
        "CHECKOUT_BUSY",
        error.message,
        "Leave the checkout alone while a proof runs, and prove again.",
      );
    throw interrupted.signal.aborted
      ? new Refusal(
          "CHECKOUT_BUSY",
          "Interrupted. Every file is restored.",
          "Run `maestro prove` again for the verdicts.",
        )
      : error;
  } finally {
    tenancy.release();
  }
}
