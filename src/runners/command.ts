import { appendFileSync } from "node:fs";
import { join, resolve } from "node:path";
import which from "which";
import type { AgentSettings } from "../config/schema.js";
import { OutputBuffer } from "../process/output-buffer.js";
import { fullBrief } from "./instructions.js";
import { AgentFailure, type Host, type RunContext, type Runner, type Turn } from "./port.js";

const TRANSCRIPT_BYTES = 8 * 1024 * 1024;

/** Any program as the agent: the brief on its input, and `maestro handoff` as its answer. */
export const commandRunner: Runner = {
  async check(roles, host) {
    for (const settings of roles) requireProgram(settings, host);
  },
  async open(context) {
    requireProgram(context.settings, context);
    return {
      model: null,
      notices: [],
      turn: (turn) => runProgram(context, turn),
      close: async () => {},
    };
  },
};

function requireProgram(
  { role, command: [program = ""] = [] }: AgentSettings,
  { root, env }: Host,
): void {
  if (
    which.sync(program.includes("/") ? resolve(root, program) : program, {
      nothrow: true,
      path: env.PATH,
    })
  )
    return;
  throw new AgentFailure(
    `The ${role}'s command "${program}" was not found, or is not executable. Install it, or mend ${role}.command.`,
  );
}

async function runProgram(context: RunContext, { attempt, brief, signal }: Turn): Promise<void> {
  const { settings, root, env, supervisor, folder } = context;
  const child = supervisor.spawn(settings.command ?? [], {
    cwd: root,
    env: { ...env, MAESTRO_ATTEMPT: String(attempt) },
    signal,
  });
  const transcript = new OutputBuffer(TRANSCRIPT_BYTES);
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk: Buffer) => {
      transcript.add(chunk);
      for (const line of chunk.subarray(-4096).toString().trim().split("\n").slice(-5))
        context.onActivity(line);
    });
  }
  child.stdin.end(fullBrief(settings.role, brief));
  const exitCode = await child.ended;

  const output = transcript.text();
  appendFileSync(
    join(folder, "transcript.log"),
    `--- attempt ${attempt}, exit ${exitCode}\n${output}`,
  );
  if (context.hasHandoff() || signal.aborted) return;
  throw new AgentFailure(
    `The ${settings.role}'s command exited ${exitCode} with no handoff.`,
    output,
  );
}
