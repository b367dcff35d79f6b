import { Refusal } from "../../../../machines/refusal.js";
import { anyAnswer, askFor } from "../../../runners/runmaestro/library.js";
import { flagsOf, operand } from "../../../runners/runmaestro/maestro-cli.js";
import { refuseInsideRun } from "../../access.js";
import { result, type Handler, type Invocation, type Result } from "../../command.js";
import { withMaestroCli } from "./foreground.js";

const RUN_PLAYBOOK = "Run a playbook with `maestro runmaestro run playbook:ID`.";

export const list: Handler = (call) => {
  const [what] = call.args;
  const agent = call.option("agent");
  if (what === "playbooks")
    return passThrough(call, ["list", what, ...flagsOf({ "-a": agent })], RUN_PLAYBOOK);
  if (what !== "agents") throw misuse("list", `There is no list of "${what}".`);
  if (agent !== undefined) throw misuse("list", "--agent is for the list of playbooks.");
  const next = "Give an agent work with `maestro runmaestro run DOC --agent ID`.";
  return passThrough(call, ["list", what], next);
};

export const show: Handler = (call) => {
  const [what, id = ""] = call.args;
  if (what !== "playbook") throw misuse("show", `Only a playbook can be shown, not "${what}".`);
  return passThrough(call, ["show", what, operand(id, "A playbook's id")], RUN_PLAYBOOK);
};

export const removePlaybook: Handler = async ({ project, args: [agent = "", id = ""] }) => {
  refuseInsideRun();
  const args = ["remove-playbook", operand(agent, "An agent's id"), operand(id, "A playbook's id")];
  const output = await withMaestroCli(project, (cli) => cli.ask(args));
  return result({
    json: { agentId: agent, playbookId: id, output },
    text: (safe) => safe.output,
    next: "See the others with `maestro runmaestro list playbooks`.",
  });
};

const passThrough = (call: Invocation, args: string[], next: string): Promise<Result> =>
  withMaestroCli(call.project, async (cli) => {
    const json = await (call.flag("json") ? askFor(cli, args, anyAnswer) : cli.ask(args));
    return result({ json, text: String, next });
  });

const misuse = (command: string, message: string) =>
  new Refusal("USAGE", message, `See \`maestro runmaestro ${command} --help\`.`);
