import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../config/installation.js";
import { shellWord } from "../../process/shell-word.js";
import { fullBrief } from "../instructions.js";
import type { RunContext, Turn } from "../port.js";
import { renderDocument } from "./markup.js";

const RUN_VARIABLES = ["MAESTRO_ROLE", "MAESTRO_SPEC", "MAESTRO_RUN_TOKEN", "MAESTRO_SOCKET"];

/**
 * Writes one attempt's document into the run's own folder, outside the checkout, and returns its path.
 *
 * RunMaestro's agent does not inherit the run's environment, so the document names a launcher that
 * sets it. The token is in that launcher alone: a document's text goes on into prompts and histories.
 */
export function exportTurn(context: RunContext, { attempt, brief }: Turn): string {
  const { folder, root, env, settings } = context;
  const launcher = launcherIn(folder);
  const variables = RUN_VARIABLES.map((name) => `${name}=${shellWord(env[name] ?? "")}`);
  const command = [process.execPath, packagePath("bin/maestro.cjs")].map(shellWord).join(" ");
  removeLauncher(context);
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    launcher,
    `#!/bin/sh\nexport ${variables.join(" ")} MAESTRO_ATTEMPT=${attempt}\nexec ${command} "$@"\n`,
    { mode: 0o700 },
  );

  const maestro = shellWord(launcher);
  const path = join(folder, `attempt-${attempt}.md`);
  const text = renderDocument({
    slug: env.MAESTRO_SPEC ?? "",
    phase: settings.role,
    context: `you are the ${settings.role} of the project in ${root}. Your instructions and your brief follow the task.`,
    tasks: [
      {
        name: `Do all that the brief below asks, and pipe your handoff JSON to \`${maestro} handoff -\``,
        details: [
          `Wherever the brief says \`maestro\`, run \`${maestro}\`. No other can hand off for this run.`,
          `Boxes, comments and double braces are escaped in the brief below. \`${maestro} brief\` prints it exactly.`,
          "Tick this task once the handoff is accepted. If you cannot finish, say so in the handoff, as your instructions tell you.",
        ].join("\n"),
      },
    ],
    appendix: fullBrief(settings.role, brief),
  });
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}

export const removeLauncher = ({ folder }: RunContext): void =>
  rmSync(launcherIn(folder), { force: true });

const launcherIn = (folder: string) => join(folder, "maestro");
