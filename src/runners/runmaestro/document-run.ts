import { basename } from "node:path";
import { count } from "../../documents/text.js";
import { IDLE_ITERATIONS, type Dispatcher, type Stop, type Watch } from "./dispatcher.js";
import { Excerpt } from "./excerpt.js";
import { flagsOf, operand, type MaestroCli } from "./maestro-cli.js";
import { outlineOf, readDocument, type Outline } from "./outline.js";
import { taskPrompt } from "./prompt.js";

export interface Assignment {
  /** From `agentArguments`. */
  agentArgs: string[];
  preamble?: string;
  /** Whether the work is done, whatever the boxes say. */
  isDone?(): boolean;
}

/** The arguments of `run-doc` for this agent, once the installed build is known to take them. */
export async function agentArguments(
  cli: MaestroCli,
  { agent, model, effort }: { agent: string; model?: string; effort?: string },
): Promise<string[]> {
  const chosen = {
    "--agent": operand(agent, "An agent's id"),
    "--model": model,
    "--effort": effort,
  };
  const needed = Object.entries(chosen).flatMap(([flag, value]) =>
    value === undefined ? [] : flag,
  );
  const offered = await cli.require("run-doc", [...needed, "--prompt", "--json"]);
  // A synopsis is one more call of the model after each task.
  return [...flagsOf(chosen), ...(offered.has("--no-synopsis") ? ["--no-synopsis"] : [])];
}

/** Runs a document's open tasks as far as its first approval. Null when none is left. */
export async function runDocument(
  dispatcher: Dispatcher,
  path: string,
  assignment: Assignment,
): Promise<Stop | null> {
  const at = (stop: Stop | null) => stop && { ...stop, document: path };
  const before = outlineOf(readDocument(path));
  const obstacle = obstacleIn(before);
  if (obstacle) return at(obstacle);
  dispatcher.tell(
    `${basename(path)}: ${before.open > 0 ? count(before.open, "open task") : "finished already"}`,
  );
  if (before.open === 0) return null;

  const stop = await dispatch(dispatcher, path, before, assignment);
  const after = outlineOf(readDocument(path));
  const marked = obstacleIn(after);
  // The document knows the line, which an event may lack or give for the excerpt.
  if (stop) return at(stop.kind === marked?.kind ? marked : stop);
  if (marked) return at(marked);
  // The owner approved while the agent worked, so there is more to do than the excerpt had.
  if (before.gate && after.open > 0 && after.ticked > before.ticked)
    return runDocument(dispatcher, path, assignment);
  return at(gateIn(after));
}

async function dispatch(
  dispatcher: Dispatcher,
  path: string,
  before: Outline,
  assignment: Assignment,
): Promise<Stop | null> {
  const { totals } = dispatcher;
  const tasksBefore = totals.tasks;
  const excerpt = before.gate && new Excerpt(path);
  const target = excerpt?.path ?? path;
  const tickedIn = () => outlineOf(readDocument(target)).ticked;
  const tickedBefore = tickedIn();
  const prompt = taskPrompt(target, assignment.preamble);
  try {
    return await dispatcher.follow(
      ["run-doc", target, ...assignment.agentArgs, "--prompt", prompt],
      watchTasks(dispatcher, target, assignment, excerpt),
    );
  } finally {
    // A run that is ended from here never gives its own count.
    totals.tasks = Math.max(totals.tasks, tasksBefore + tickedIn() - tickedBefore);
    excerpt?.close();
  }
}

/** What keeps the next task from being started. */
function obstacleIn(outline: Outline): Stop | null {
  if (outline.halt) return { kind: "halted", ...outline.halt };
  return outline.gate?.openBefore === 0 ? gateIn(outline) : null;
}

const gateIn = ({ gate }: Outline): Stop | null =>
  gate ? { kind: "gated", reason: gate.reason, artifact: gate.artifact, line: gate.line } : null;

/** maestro-cli starts a task that is never ticked again and again, for ever. */
function watchTasks(
  dispatcher: Dispatcher,
  path: string,
  assignment: Assignment,
  excerpt: Excerpt | undefined,
): Watch {
  let mostTicked = outlineOf(readDocument(path)).ticked;
  let idle = 0;
  let tickSeenAt = 0;
  let startedAt = Infinity;
  let current: string | undefined;
  return (event) => {
    if (event.type === "task_start") {
      startedAt = event.timestamp ?? Infinity;
      dispatcher.tell("A task has started");
    }
    if (event.type !== "task_complete") return undefined;
    dispatcher.tell(`${event.success ? "It ended" : "It failed"}: ${event.summary}`);
    excerpt?.merge();

    const outline = outlineOf(readDocument(path));
    if (event.document !== current) idle = 0;
    if (outline.ticked > mostTicked)
      [mostTicked, idle, tickSeenAt] = [outline.ticked, 0, Date.now()];
    // The file may be ahead of the events, so a turn that began earlier may be the one that ticked.
    else if (startedAt > tickSeenAt) idle++;
    current = event.document;

    if (outline.open === 0 || outline.halt) return undefined;
    if (assignment.isDone?.()) return "enough";
    const reason = `The agent was started ${IDLE_ITERATIONS} times in a row and ticked no task. It last said: ${event.summary}`;
    return (
      obstacleIn(outline) ?? (idle >= IDLE_ITERATIONS ? { kind: "stalled", reason } : undefined)
    );
  };
}
