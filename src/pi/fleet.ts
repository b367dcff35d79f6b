import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type * as ExternalRuns from "pi-subagents/external-runs";
import { oneLine } from "../documents/text.js";
import type { Follower } from "./follower.js";

/** Shows the daemon's run in pi-subagents' FleetView for as long as `follower` follows it. */
export async function showInFleet(
  pi: ExtensionAPI,
  { sessionManager }: ExtensionContext,
  follower: Follower,
): Promise<void> {
  const sessionId = sessionManager.getSessionFile() ?? sessionManager.getSessionId();
  const fleet = await loadFleet(pi);
  if (!fleet) return;

  let shown: string | undefined;
  follower.on("change", () => {
    if (shown) fleet.unregisterExternalRun(sessionId, shown);
    shown = undefined;
    // A subagent that takes an external run has a row of its own.
    const spec = follower.specs?.find(({ run, working }) => run && working);
    if (!spec?.run) return;
    const { name, role, startedAt } = spec.run;
    shown = fleet.registerExternalRun({
      id: `maestro-${name}`,
      sessionId,
      source: "maestro",
      label: `maestro.${role} ${name}: ${oneLine(spec.title)}`,
      state: "running",
      startedAt: Date.parse(startedAt),
      updatedAt: Date.now(),
      currentAction: follower.progress.latest,
    }).id;
  });
}

/** Pi's packages cannot import each other by name, so this one is found through its tool. */
async function loadFleet(pi: ExtensionAPI): Promise<typeof ExternalRuns | undefined> {
  const tool = pi.getAllTools().find(({ name }) => name === "subagent");
  if (!tool) return undefined;
  try {
    const path = createRequire(tool.sourceInfo.path).resolve("pi-subagents/external-runs");
    return await import(pathToFileURL(path).href);
  } catch {
    return undefined; // Other extensions have a tool of that name too.
  }
}
