import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { roles } from "../../machines/handoff.js";
import { Refusal } from "../../machines/refusal.js";
import { CONFIG_FILES, type Project } from "../config/project.js";
import type { ConfigInput } from "../config/schema.js";
import { nameOf } from "../runners/pi-models.js";
import { createIfAbsent } from "../store/files.js";
import { askMaestro } from "./command-line.js";
import type { Libraries } from "./libraries.js";
import { pickModel, pickThinking } from "./pickers.js";

const DEFAULTS = "Use the defaults, and write nothing";
const CHOOSE = `Choose each role's model, and write ${CONFIG_FILES.json}`;

/** For a project with no config. Nothing is written until every question is answered. */
export async function offerConfig(
  ctx: ExtensionContext,
  libraries: Libraries,
  project: Project,
): Promise<void> {
  const title = "This project has no Maestro config";
  if (answered(await ctx.ui.select(title, [DEFAULTS, CHOOSE])) === DEFAULTS) return;

  const config: ConfigInput = {};
  for (const role of roles) {
    const model = answered(await pickModel(ctx, libraries, `The ${role}'s model`));
    const thinking = await pickThinking(ctx, libraries, `The ${role}'s thinking level`, model);
    config[role] = { model: nameOf(model), thinking: answered(thinking) };
  }
  const check = answered(
    await ctx.ui.input("Which command must pass after every build? (empty for none)", "npm test"),
  ).trim();
  config.checks = check ? [check] : [];

  const text = `${JSON.stringify({ version: "1.0.0", ...config }, null, 2)}\n`;
  createIfAbsent(join(project.root, CONFIG_FILES.json), text);
  // `init` keeps that config, trusts it, and keeps formatters away from the records.
  await askMaestro(project, "init", "--yes");
}

function answered<Answer>(answer: Answer | undefined): Answer {
  if (answer !== undefined) return answer;
  throw new Refusal(
    "INVALID_CONFIG",
    "The setup was cancelled, and nothing was written.",
    "Run /maestro to begin again.",
  );
}
