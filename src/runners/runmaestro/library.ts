import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { fieldProblems } from "../../../machines/field-problems.js";
import { Refusal } from "../../../machines/refusal.js";
import { operand, type MaestroCli } from "./maestro-cli.js";
import { valueIn } from "./output.js";
import { PLAYBOOKS } from "./plan-files.js";

// The agents and playbooks that RunMaestro keeps.

const agentsSchema = z.array(z.object({ id: z.string(), name: z.string(), cwd: z.string() }));

const playbookSchema = z.object({
  agentId: z.string(),
  folderPath: z.string(),
  prompt: z.string().nullish(),
  loopEnabled: z.boolean().nullish(),
  documents: z.array(z.object({ filename: z.string(), resetOnCompletion: z.boolean().nullish() })),
});

export const anyAnswer = z.union([z.array(z.unknown()), z.looseObject({})], "there is no JSON");

export async function askFor<Answer>(
  cli: MaestroCli,
  args: string[],
  schema: z.ZodType<Answer>,
): Promise<Answer> {
  const parsed = schema.safeParse(valueIn(await cli.ask([...args, "--json"])));
  if (parsed.success) return parsed.data;
  throw new Refusal(
    "RUNMAESTRO_FAILED",
    `The answer of \`maestro-cli ${args[0]}\` cannot be read (${fieldProblems(parsed.error)[0]}).`,
    "Maestro knows the answers of maestro-cli 0.17.4 and 0.18.5-RC. Check `maestro-cli --version`.",
  );
}

export const listAgents = (cli: MaestroCli): Promise<z.infer<typeof agentsSchema>> =>
  askFor(cli, ["list", "agents"], agentsSchema);

export const readPlaybook = (
  cli: MaestroCli,
  id: string,
): Promise<z.infer<typeof playbookSchema>> =>
  askFor(cli, ["show", "playbook", operand(id, "A playbook's id")], playbookSchema);

export async function savePlaybook(
  cli: MaestroCli,
  { name, agent, documents }: { name: string; agent: string; documents: string[] },
): Promise<void> {
  await cli.ask(["auto-run", ...documents, "-a", agent, "--save-as", name]);
}

export async function createAgent(
  cli: MaestroCli,
  { name, type, workspace }: { name: string; type: string; workspace: string },
): Promise<{ agentId: string; autoRunFolder: string }> {
  const autoRunFolder = join(workspace, PLAYBOOKS);
  const where = ["-d", workspace, "-t", operand(type, "A channel")];
  const args = ["create-agent", operand(name, "A name"), ...where];
  mkdirSync(autoRunFolder, { recursive: true });
  const { agentId } = await askFor(
    cli,
    [...args, "--auto-run-folder", autoRunFolder],
    z.object({ agentId: z.string().min(1) }),
  );
  return { agentId, autoRunFolder };
}
