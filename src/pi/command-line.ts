import { execFile } from "node:child_process";
import { Refusal, type ErrorCode } from "../../machines/refusal.js";
import { packagePath } from "../config/installation.js";
import type { Project } from "../config/project.js";

/** Runs this installation's `maestro` for the owner. It keeps the project's config out of Pi's process. */
export function runMaestro(
  { root }: Project,
  args: string[],
): Promise<{ succeeded: boolean; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [packagePath("bin/maestro.cjs"), ...args],
      { cwd: root, maxBuffer: Infinity },
      (error, stdout, stderr) => resolve({ succeeded: !error, stdout, stderr }),
    ).stdin?.end();
  });
}

/** A command's JSON. Its refusal is thrown. */
export async function askMaestro<Answer>(project: Project, ...args: string[]): Promise<Answer> {
  const { stdout, stderr } = await runMaestro(project, [...args, "--json"]);
  if (!stdout) throw new Error(`maestro ${args.join(" ")} gave no answer. ${stderr}`);
  // A config may print while it is loaded. The answer is the last line.
  const answer: Answer & { error?: { code: ErrorCode; message: string; hint: string } } =
    JSON.parse(stdout.trimEnd().split("\n").at(-1) ?? "");
  if (answer.error) throw new Refusal(answer.error.code, answer.error.message, answer.error.hint);
  return answer;
}
