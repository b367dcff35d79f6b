import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { handoffSchemas, type Role } from "../../machines/handoff.js";
import { handoffTool } from "../protocol/endpoints.js";
import { failTool, parametersOf } from "./tool-contract.js";

/** The tool that ends a role's turn. `terminate` spares a last turn that could only say goodbye. */
export const defineHandoffTool = (
  role: Role,
  submit: (handoff: unknown, cwd: string) => Promise<unknown>,
  { terminate }: { terminate: boolean },
): ToolDefinition => ({
  name: handoffTool(role),
  label: "Hand off",
  description: `Submit the ${role}'s handoff and end your turn. Call it alone, after all edits. A refusal says what to mend, and costs nothing.`,
  parameters: parametersOf(handoffSchemas[role]),
  executionMode: "sequential",
  async execute(_call, handoff, _signal, _onUpdate, { cwd }) {
    await submit(handoff, cwd).catch(failTool);
    return {
      content: [{ type: "text", text: "Recorded. Maestro takes it from here." }],
      details: undefined,
      terminate,
    };
  },
});
