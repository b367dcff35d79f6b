import { relative } from "node:path";
import { parseHandoff } from "../../machines/claims.js";
import { wrongPhase } from "../../machines/decide.js";
import type { Handoff } from "../../machines/handoff.js";
import { escalationsOf, probeFilesOf } from "../../machines/handoff-parts.js";
import { limits, refuseOverLimit } from "../../machines/limits.js";
import { Refusal } from "../../machines/refusal.js";
import { criteriaOf } from "../../machines/state.js";
import type { Project } from "../config/project.js";
import type { Mask } from "../process/mask.js";
import { planBreakage } from "../proof/breakage.js";
import type { OutputOf, RequestOf } from "../protocol/contracts.js";
import { checkoutNotes } from "../store/notes.js";
import type { SpecLog } from "../store/spec-log.js";
import type { Engine } from "./engine.js";
import { roleSteps } from "./runs/run-task.js";
import { isOpen, isRunning } from "./view/queries.js";

/** The spec that a caller may act on. A token is good for its own run, and for nothing else. */
export async function specOfCaller(
  engine: Engine,
  id: string | undefined,
  token: string | undefined,
): Promise<SpecLog> {
  const { task, ledger } = engine;
  if (token === undefined) return ledger.view.refresh().store.find(id, isRunning, isOpen);
  const isRunsToken = task && (await task.equipped)?.agent.token === token;
  if (isRunsToken && (!id || task.spec.id.includes(id))) return task.spec;
  throw invalidToken("This token does not belong to that run, or its run is over.");
}

/** Validates a claim and records it. The proof runs after the agent's turn. */
export async function submitHandoff(
  engine: Engine,
  request: RequestOf<"handoff">,
  token: string | undefined,
): Promise<OutputOf<"handoff">> {
  const { ledger } = engine;
  if (!engine.task) await ledger.drained();
  const spec = await specOfCaller(engine, request.id, token);
  // An agent that is refused would give up, so its handoff waits for the end of a Git operation.
  if (token === undefined) ledger.refuseUnwritable(spec);
  const { run } = spec.state;
  const kit = engine.task?.spec === spec && (await engine.task.equipped);
  if (!run || !kit) throw wrongPhase("hand off", spec.state);
  if (token === undefined && run.agent !== "external")
    throw invalidToken(`Only the ${run.role}'s own agent can hand off for ${run.name}.`);

  const { bench, agent } = kit;
  const refuseIfLate = () => {
    const now = spec.state.run;
    if (
      now?.startedAt === run.startedAt &&
      now.rejected.length === run.rejected.length &&
      (!now.handoff || agent.isInTurn)
    )
      return;
    throw new Refusal(
      "WRONG_PHASE",
      `The turn of ${run.name} is over.`,
      "`maestro wait` tells how its claim held up.",
    );
  };
  try {
    refuseIfLate();
    refuseOverLimit(
      "The handoff",
      Buffer.byteLength(JSON.stringify(request.handoff) ?? ""),
      limits.handoffBytes,
    );
    const handoff = parseHandoff(run.role, request.handoff, criteriaOf(spec.state));
    refuseSecrets(handoff, bench.secrets);
    if (request.file) noteHandoffFile(spec.project, request.file);
    await roleSteps[run.role].admit?.(bench);
    for (const { id, breakage } of escalationsOf(handoff).length > 0
      ? []
      : handoff.acceptanceCriteria) {
      if (breakage?.length)
        await planBreakage(bench.checkout, bench.config.proof.testFiles, id, breakage);
    }
    await bench.ready(bench.signal);
    await ledger.serially(() => {
      refuseIfLate();
      ledger.record(spec, {
        type: "submit-handoff",
        handoff: withMaskedProse(handoff, bench.mask),
      });
    });
  } catch (error) {
    if (error instanceof Refusal) agent.lastRefusal = `${error.code}: ${error.message}`;
    throw error;
  }
  return { id: spec.id, run: run.name, attempt: run.attempt };
}

function noteHandoffFile(project: Project, file: string): void {
  const notes = checkoutNotes(project);
  const path = relative(project.root, file);
  if (!path.startsWith("../"))
    notes.update({ handoffFiles: [...new Set([...(notes.read().handoffFiles ?? []), path])] });
}

/** Code cannot be masked, since it has to run again. A plain word is more likely a name than a leak. */
function refuseSecrets(handoff: Handoff, secrets: Map<string, string>): void {
  const code = [
    ...handoff.acceptanceCriteria.flatMap(({ probe, breakage = [] }) => [
      probe,
      ...breakage.flatMap(({ replace, content }) => [replace, content]),
    ]),
    ...Object.values(probeFilesOf(handoff)),
  ].join("\n");
  const [, name] =
    [...secrets].find(([value]) => !/^[a-z_-]{1,15}$/i.test(value) && code.includes(value)) ?? [];
  if (!name) return;
  throw new Refusal(
    "INVALID_HANDOFF",
    `A probe, a breakage or a file holds the value of ${name}, and would be committed.`,
    `Read it from the environment, as $${name}.`,
  );
}

const PROSE = new Set([
  "summary",
  "notes",
  "observation",
  "source",
  "question",
  "context",
  "description",
  "consequences",
  "nextStep",
  "reason",
]);

/** An agent may quote what a command printed. Probes, breakages and files must stay exact. */
function withMaskedProse(handoff: Handoff, mask: Mask): unknown {
  const maskAll = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(maskAll) : typeof value === "string" ? mask(value) : value;
  return JSON.parse(JSON.stringify(handoff), (key, value: unknown) =>
    PROSE.has(key) ? maskAll(value) : value,
  );
}

const invalidToken = (message: string) =>
  new Refusal("INVALID_TOKEN", message, "A run's agent gets its token in MAESTRO_RUN_TOKEN.");
