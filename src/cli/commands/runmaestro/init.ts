import { existsSync, realpathSync, statSync } from "node:fs";
import { basename } from "node:path";
import { Refusal } from "../../../../machines/refusal.js";
import { createAgent } from "../../../runners/runmaestro/library.js";
import { findMaestroCli } from "../../../runners/runmaestro/maestro-cli.js";
import { installedProviders } from "../../../runners/runmaestro/providers.js";
import { refuseInsideRun } from "../../access.js";
import { result, type Handler, type Invocation } from "../../command.js";
import { withMaestroCli } from "./foreground.js";

const OTHER = "other";

export const init: Handler = async (call) => {
  refuseInsideRun();
  const folder = call.option("workspace") ?? call.project.root;
  if (!existsSync(folder) || !statSync(folder).isDirectory())
    throw new Refusal("NOT_FOUND", `There is no folder ${folder}.`, "Mend --workspace.");
  const workspace = realpathSync(folder);

  // Before the questions, whose answers would be of no use without it.
  findMaestroCli(process.env);
  const agent = { ...(await choose(call, basename(workspace))), workspace };
  const json = {
    ...(await withMaestroCli(call.project, (cli) => createAgent(cli, agent))),
    ...agent,
  };
  return result({
    json,
    text: ({ agentId, name, type, workspace: where }) =>
      `Made the ${type} agent ${name} in ${where}.\nIts id is ${agentId}`,
    next: `Write documents with \`maestro runmaestro plan\`, or put \`builder: { agent: "runmaestro", agentId: ${JSON.stringify(json.agentId)} }\` in the config.`,
  });
};

async function choose(
  { option, interactive }: Invocation,
  folderName: string,
): Promise<{ name: string; type: string }> {
  const [name, channel] = [option("name"), option("channel")];
  if (channel !== undefined) return { name: name ?? folderName, type: channel };
  const installed = installedProviders(process.env);
  if (!interactive) {
    const [only, second] = installed;
    if (only && !second) return { name: name ?? folderName, type: only };
    throw new Refusal(
      "USAGE",
      only
        ? `Several providers are installed: ${installed.join(", ")}.`
        : "No provider that RunMaestro knows is on the PATH.",
      "Name one with --channel.",
    );
  }

  const { select, text } = await import("../../prompts.js");
  const options = [...installed, OTHER].map((value) => ({ value }));
  const chosen = await select("Which provider does the work?", options);
  const ask = async (question: string, initialValue = "") =>
    (await text(question, { initialValue, required: true })).trim();
  return {
    type: chosen === OTHER ? await ask("What is RunMaestro's name for its type?") : chosen,
    name: name ?? (await ask("What is the agent's name?", folderName)),
  };
}
