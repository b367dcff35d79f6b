import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import * as z from "zod";
import { roles, type Role } from "../../machines/handoff.js";
import { Refusal } from "../../machines/refusal.js";
import { Client } from "../client/client.js";
import { findProject } from "../config/project.js";
import { defineHandoffTool } from "./handoff-tool.js";
import { withoutOwnersRights } from "./shell-rights.js";
import { briefTool } from "./subagent-roles.js";
import { failTool, parametersOf } from "./tool-contract.js";

/** Loaded into a subagent that takes an external run. Its definition admits one role's tools. */
export default function subagentExtension(pi: ExtensionAPI): void {
  pi.on("tool_call", ({ toolName, input }) => {
    if (toolName === "bash") withoutOwnersRights(input);
  });

  for (const role of roles) {
    pi.registerTool({
      name: briefTool(role),
      label: "Read the brief",
      description: `Read the ${role}'s instructions, and the brief of the run that waits for you.`,
      parameters: parametersOf(z.object({})),
      async execute(_call, _input, _signal, _onUpdate, { cwd }) {
        const { brief } = await externalRun(role, cwd)
          .then(({ client, id }) => client.call("brief", { id }))
          .catch(failTool);
        return { content: [{ type: "text", text: brief }], details: undefined };
      },
    });

    const submit = async (handoff: unknown, cwd: string) => {
      const { client, id } = await externalRun(role, cwd);
      return client.call("handoff", { id, handoff });
    };
    // pi-subagents takes a child's last words as its result.
    pi.registerTool(defineHandoffTool(role, submit, { terminate: false }));
  }
}

/** The daemon knows no external agent's role, and a simplifier's claim could pass as a verifier's. */
async function externalRun(role: Role, cwd: string): Promise<{ client: Client; id: string }> {
  const client = new Client(findProject(cwd).socket);
  const { specs } = await client.call("specs", {});
  const spec = specs.find(({ run }) => run?.role === role && run.agent === "external");
  if (spec) return { client, id: spec.id };
  throw new Refusal(
    "WRONG_PHASE",
    `No run waits for an external ${role}.`,
    "Change nothing. Stop, and say so.",
  );
}
