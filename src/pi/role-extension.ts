import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import * as z from "zod";
import { roles } from "../../machines/handoff.js";
import { Client } from "../client/client.js";
import { defineHandoffTool } from "./handoff-tool.js";

const runSchema = z.object({
  MAESTRO_ROLE: z.enum(roles),
  MAESTRO_SPEC: z.string(),
  MAESTRO_SOCKET: z.string(),
  MAESTRO_RUN_TOKEN: z.string(),
  MAESTRO_CONTEXT_ROOT: z.string(),
});

/** Loaded into the Pi child of one run: it gives the role its handoff tool, and nothing else. */
export default function roleExtension(pi: ExtensionAPI): void {
  const run = runSchema.parse(process.env);
  const client = new Client(run.MAESTRO_SOCKET, run.MAESTRO_RUN_TOKEN);

  // Pi also loads the user's global AGENTS.md, and those of the folders above the project.
  pi.on("before_agent_start", ({ systemPromptOptions: options }) => {
    options.contextFiles = options.contextFiles.filter(({ path }) =>
      path.startsWith(`${run.MAESTRO_CONTEXT_ROOT}/`),
    );
  });

  const submit = (handoff: unknown) => client.call("handoff", { id: run.MAESTRO_SPEC, handoff });
  pi.registerTool(defineHandoffTool(run.MAESTRO_ROLE, submit, { terminate: true }));
}
