import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Refusal } from "../../machines/refusal.js";
import type { Project } from "../config/project.js";
import { findConfigFile } from "../config/source.js";
import { readTrust, requireTrust } from "../config/trust.js";
import { document } from "../documents/markdown.js";
import { readBytes } from "../store/files.js";
import { askMaestro } from "./command-line.js";
import { askOwner } from "./dialog.js";
import type { Libraries } from "./libraries.js";

/** Returns with the checkout trusted, if need be on the person's word. Pi's own trust does not cover it. */
export async function ensureTrust(
  ctx: ExtensionContext,
  libraries: Libraries,
  project: Project,
  signal: AbortSignal,
): Promise<void> {
  const trust = readTrust(project);
  if (!trust.distrust || !ctx.hasUI) return requireTrust(trust);

  const config = configText(project);
  const body = document(
    trust.distrust,
    "Trusting it lets Maestro run its config, its probes and the agents, as you.",
    config,
  );
  const question = { title: `Trust ${project.root}?`, body, accept: "Trust it" };
  if (!(await askOwner(ctx, libraries, question, signal)))
    throw new Refusal("UNTRUSTED", trust.distrust, "Read the config, and trust it when asked.");
  if (configText(project) !== config) return ensureTrust(ctx, libraries, project, signal);
  await askMaestro(project, "trust");
}

function configText({ root }: Project): string {
  const file = findConfigFile(root);
  return file ? `${file}:\n${readBytes(join(root, file))?.toString()}` : "It has no config.";
}
