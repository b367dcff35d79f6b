import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import * as z from "zod";
import { handoffSchemas, roles } from "../../machines/handoff.js";
import { Refusal } from "../../machines/refusal.js";
import { Client } from "../client/client.js";
import { handoffTool } from "../protocol/endpoints.js";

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
  const role = run.MAESTRO_ROLE;
  const client = new Client(run.MAESTRO_SOCKET, run.MAESTRO_RUN_TOKEN);
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(handoffSchemas[role], {
    io: "input",
  });

  // Pi also loads the user's global AGENTS.md, and those of the folders above the project.
  pi.on("before_agent_start", ({ systemPromptOptions: options }) => {
    options.contextFiles = options.contextFiles.filter(({ path }) =>
      path.startsWith(`${run.MAESTRO_CONTEXT_ROOT}/`),
    );
  });

  pi.registerTool({
    name: handoffTool(role),
    label: "Hand off",
    description: `Submit the ${role}'s handoff and end your turn. Call it alone, after all edits. A refusal says what to mend, and costs nothing.`,
    parameters,
    executionMode: "sequential",
    async execute(_call, handoff) {
      try {
        await client.call("handoff", { id: run.MAESTRO_SPEC, handoff });
      } catch (error) {
        const { code, message, hint } = Refusal.from(error);
        throw new Error(`${code}: ${message}\n${hint}`, { cause: error });
      }
      // `terminate` spares the model a last turn that could only say goodbye.
      return {
        content: [{ type: "text", text: "Recorded. Maestro takes it from here." }],
        details: undefined,
        terminate: true,
      };
    },
  });
}
