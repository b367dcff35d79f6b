import { Refusal } from "../../../machines/refusal.js";
import { IDLE_ITERATIONS, type Dispatcher, type Stop, type Watch } from "./dispatcher.js";
import { flagsOf, operand } from "./maestro-cli.js";
import { inert } from "./markup.js";
import { GIT_RULE } from "./prompt.js";

export interface Goal {
  agent: string;
  objective: string;
  exitCriteria?: string;
  maxIterations?: number;
}

/** Lets an agent work towards an objective. Null when it says that it is there. */
export async function runGoal(dispatcher: Dispatcher, goal: Goal): Promise<Stop | null> {
  const agent = operand(goal.agent, "An agent's id");
  if (!goal.objective.trim())
    throw new Refusal("USAGE", "The objective is empty.", "Say what the agent is to reach.");
  const limits = {
    "--exit-criteria": goal.exitCriteria && inert(goal.exitCriteria),
    "--max-iterations": goal.maxIterations?.toString(),
  };
  await dispatcher.cli.require("goal-run", ["--json"]);
  // `goal-run` takes no prompt, so the rule goes with the objective. The space keeps a leading
  // dash from being read as an option.
  const objective = `${inert(goal.objective.trim()).replace(/^-/, " -")}\n\n${GIT_RULE}`;
  return dispatcher.follow(
    ["goal-run", agent, objective, ...flagsOf(limits)],
    watchGoal(dispatcher),
  );
}

function watchGoal(dispatcher: Dispatcher): Watch {
  let best = 0;
  let idle = 0;
  return (event) => {
    const { iterations } = dispatcher.totals;
    if (event.type === "goal_iteration_start")
      dispatcher.tell(`Iteration ${iterations + 1} has started`);
    if (event.type !== "goal_iteration_complete") return undefined;
    const { progress = 0, rationale } = event;
    dispatcher.tell(`It ended at ${progress}%: ${rationale}`);
    idle = progress > best ? 0 : idle + 1;
    best = Math.max(best, progress);
    if (idle < IDLE_ITERATIONS) return undefined;
    return { kind: "stalled", reason: `${idle} iterations in a row got no further than ${best}%.` };
  };
}
