// Pi hands its own copies of these libraries only to files that it compiles itself. So this one is
// TypeScript, and passes them on to the bundle.
import * as ai from "@earendil-works/pi-ai";
import * as agent from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";
import { bundled } from "./bundled.js";

export default async function maestro(pi: agent.ExtensionAPI): Promise<void> {
  // The daemon's agents and background subagents load the owner's extensions too.
  if (process.env.MAESTRO_RUN_TOKEN || process.env.PI_SUBAGENT_RUNNER_PID) return;
  const { ownerExtension } = await import(await bundled("pi-owner.js"));
  ownerExtension(pi, { agent, ai, tui });
}
