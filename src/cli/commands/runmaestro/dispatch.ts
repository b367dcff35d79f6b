import { relative } from "node:path";
import { Refusal } from "../../../../machines/refusal.js";
import { count, duration, oneLine, shorten, spending } from "../../../documents/text.js";
import { runBatch } from "../../../runners/runmaestro/batch.js";
import { Dispatcher, type Stop, type Totals } from "../../../runners/runmaestro/dispatcher.js";
import { runGoal } from "../../../runners/runmaestro/goal.js";
import { refuseInsideRun } from "../../access.js";
import { result, type Handler, type Invocation, type Result } from "../../command.js";
import { withMaestroCli } from "./foreground.js";

const PATIENCE_MINUTES = 60;
const LINE_LENGTH = 300;

const nextSteps: Record<Stop["kind"], string> = {
  gated: "To approve, tick that task in the document. Then run the same command again.",
  halted: "Mend the cause, remove the halt marker if there is one, and run the same command again.",
  stalled: "Make the work smaller or clearer, or do it yourself. Then run the same command again.",
  failed: "Mend the cause, and run the same command again.",
  interrupted: "Run the same command again to go on.",
};

export const run: Handler = (call) => {
  const { project, args: targets, option } = call;
  return dispatch(call, (dispatcher) =>
    runBatch(dispatcher, {
      targets,
      root: project.root,
      agent: option("agent"),
      model: option("model"),
      effort: option("effort"),
      saveAs: option("save-as"),
    }),
  );
};

export const goal: Handler = (call) => {
  const [agent = "", objective = ""] = call.args;
  const maxIterations = numberOf(call, "max-iterations", /^\d+$/, 10_000);
  const exitCriteria = call.option("exit-criteria");
  return dispatch(call, (dispatcher) =>
    runGoal(dispatcher, { agent, objective, exitCriteria, maxIterations }),
  );
};

function numberOf({ option }: Invocation, name: string, form: RegExp, most: number) {
  const given = option(name);
  if (given === undefined) return undefined;
  if (form.test(given) && Number(given) > 0 && Number(given) <= most) return Number(given);
  throw new Refusal(
    "USAGE",
    `--${name} takes a number above 0 and up to ${most}, not "${given}".`,
    `For example: --${name} 5.`,
  );
}

async function dispatch(
  call: Invocation,
  work: (dispatcher: Dispatcher) => Promise<Stop | null>,
): Promise<Result> {
  refuseInsideRun();
  const patienceMs = (numberOf(call, "patience", /^[\d.]+$/, 1440) ?? PATIENCE_MINUTES) * 60_000;
  const start = performance.now();
  return withMaestroCli(call.project, async (cli) => {
    const onProgress = (line: string) => call.progress(shorten(line, LINE_LENGTH));
    const dispatcher = new Dispatcher(cli, { onProgress, patienceMs });
    const { totals } = dispatcher;
    const stop = await work(dispatcher).catch((error: unknown) => {
      if (totals.iterations > 0) call.progress(`So far: ${totalsText(totals)}.`);
      throw error;
    });
    return summary(stop, totals, Math.round(performance.now() - start));
  });
}

function summary(stop: Stop | null, totals: Totals, elapsedMs: number): Result {
  const next = stop ? (stop.hint ?? nextSteps[stop.kind]) : "Review the changes.";
  return result({
    json: {
      outcome: stop?.kind ?? "finished",
      ...totals,
      cost: Number(totals.cost.toFixed(6)),
      elapsedMs,
      stop,
      ...(stop?.kind === "failed" && {
        error: new Refusal("RUNMAESTRO_FAILED", stop.reason, next),
      }),
    },
    text: (safe) =>
      `\n${safe.stop ? stopText(safe.stop) : "Finished."}\n${totalsText(safe)}, in ${duration(elapsedMs)}.`,
    next,
    exitCode: stop ? 1 : 0,
  });
}

function stopText({ kind, reason, document, line, artifact }: Stop): string {
  const what =
    kind === "gated" ? "Waiting for approval" : kind.replace(/^./, (first) => first.toUpperCase());
  const where = document ? ` at ${relative(".", document)}${line ? `:${line}` : ""}` : "";
  return `${what}${where}: ${oneLine(reason)}${artifact ? `\nTo review: ${oneLine(artifact)}` : ""}`;
}

const totalsText = (totals: Totals) =>
  `${count(totals.tasks, "task")}, ${count(totals.iterations, "iteration")}, ${spending(totals)}`;
