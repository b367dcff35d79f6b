import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Refusal } from "../../machines/refusal.js";
import { connect } from "../client/connect.js";
import type { Project } from "../config/project.js";
import { findConfigFile } from "../config/source.js";
import { askMaestro } from "./command-line.js";
import { offerConfig } from "./first-config.js";
import type { Libraries } from "./libraries.js";
import { ensureTrust } from "./trust.js";

/** One line of `maestro doctor`. */
export interface Check {
  name: string;
  state: "ok" | "warning" | "problem";
  message: string;
}

/** All that must hold before the mode is on. The daemon is started only if there is no problem. */
export async function preflight(
  ctx: ExtensionContext,
  libraries: Libraries,
  project: Project,
  signal: AbortSignal,
): Promise<Check[]> {
  const checks: Check[] = [];
  const steps = {
    // Maestro starts its own processes with the program that runs Pi.
    pi() {
      if (!process.versions.bun) return;
      throw new Refusal("USAGE", "This Pi does not run on Node.", "Install Pi with npm.");
    },
    trust: () => ensureTrust(ctx, libraries, project, signal),
    async config() {
      const hasChoice = ctx.hasUI && ctx.modelRegistry.getAvailable().length > 0;
      if (hasChoice && !findConfigFile(project.root)) await offerConfig(ctx, libraries, project);
    },
    async doctor() {
      ctx.ui.notify("Maestro is checking the project, the agents and their models…");
      checks.push(...(await askMaestro<{ checks: Check[] }>(project, "doctor")).checks);
    },
    daemon: () =>
      connect({
        cwd: project.root,
        onNotice: (message) => checks.push({ name: "daemon", state: "warning", message }),
      }),
  };

  for (const [step, take] of Object.entries(steps)) {
    try {
      await take();
    } catch (error) {
      const { code, message, hint } = Refusal.from(error);
      const name = code === "INVALID_CONFIG" ? "config" : step;
      checks.push({ name, state: "problem", message: `${message} ${hint}` });
    }
    if (checks.some(({ state }) => state === "problem")) break;
  }
  return checks;
}
