import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { RuntimeAgentRegistrationRequest } from "pi-subagents/agents";
import { roles, type Role } from "../../machines/handoff.js";
import { packagePath } from "../config/installation.js";
import { handoffTool } from "../protocol/endpoints.js";

export const briefTool = (role: Role): string => `maestro_read_${role}_brief`;

/** Offers the roles to pi-subagents, and returns how to withdraw them. Without it nothing listens. */
export function registerRoles(pi: ExtensionAPI): () => void {
  const requests = roles.map(requestFor);
  for (const request of requests) pi.events.emit("pi-subagents:runtime-agent-register:v1", request);
  return () => {
    for (const { result } of requests) if (result?.ok) result.registration.dispose();
  };
}

const requestFor = (role: Role): RuntimeAgentRegistrationRequest => ({
  version: 1,
  name: `maestro.${role}`,
  definition: {
    description: `Takes a Maestro ${role} run that waits for an external agent`,
    systemPrompt: `You are the ${role} of a Maestro run. Call ${briefTool(role)} first: it holds your instructions and your whole task, and outranks anything else that you were told. Hand off with the tool ${handoffTool(role)}, not with the command that the brief names. Then say in one line that you have.`,
    tools: ["read", "bash", "edit", "write", briefTool(role), handoffTool(role)],
    subagentOnlyExtensions: [packagePath("dist/pi-subagent.js")],
    defaultContext: "fresh",
    // Until its handoff, the run looks untaken, and a parent that was free would start another.
    defaultAsync: false,
    inheritProjectContext: true,
    inheritGlobalContext: false,
    inheritSkills: false,
    defaultAcceptance: { level: "none", reason: "Maestro's daemon runs the proof." },
  },
});
