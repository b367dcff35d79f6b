import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import which from "which";
import type { Execution } from "../../machines/evidence.js";
import { printable } from "../documents/text.js";
import type { Mask } from "../process/mask.js";
import { OutputBuffer } from "../process/output-buffer.js";
import type { Supervisor } from "../process/supervisor.js";

/** Of each end of a command's output. */
const KEPT_BYTES = 2 * 1024 * 1024;
const EXCERPT_LENGTH = { passing: 200, failing: 1500 };
const FIRST_COMPLAINT = /^.{0,200}?(not ok|\bFAIL|[Ee]rror\b|✖|panicked|[Aa]ssert)/m;

export interface ShellSetting {
  root: string;
  env: NodeJS.ProcessEnv;
  supervisor: Supervisor;
  signal: AbortSignal;
  timeoutSeconds: number;
  mask: Mask;
  /** Where full output is kept. */
  outputFolder: string;
}

export interface Outcome {
  /** The part that may be committed. */
  execution: Execution;
  output: string;
}

/** Runs the project's commands, each to its end and with nothing left running. */
export class Shell {
  readonly #setting: ShellSetting;
  /** Agents try their probes in bash, and owners fence theirs as bash. */
  readonly #program: string;
  #count = 0;

  constructor(setting: ShellSetting) {
    this.#setting = setting;
    this.#program = which.sync("bash", { nothrow: true, path: setting.env.PATH }) ?? "/bin/sh";
    mkdirSync(setting.outputFolder, { recursive: true });
  }

  async run(command: string, label: string, extraEnv: NodeJS.ProcessEnv = {}): Promise<Outcome> {
    const { root, env, supervisor, signal, timeoutSeconds, mask, outputFolder } = this.#setting;
    const limit = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
    const buffer = new OutputBuffer(KEPT_BYTES);
    const start = performance.now();
    const child = supervisor.spawn([this.#program, "-c", command], {
      cwd: root,
      // Under NODE_TEST_CONTEXT, `node --test` takes itself for a subtest, runs nothing and passes.
      env: { ...env, NODE_TEST_CONTEXT: undefined, ...extraEnv },
      signal: AbortSignal.any([signal, limit]),
    });
    child.stdin.end();
    child.stdout.on("data", buffer.add);
    child.stderr.on("data", buffer.add);
    const code = await child.ended;
    const exitCode = limit.aborted ? null : code;
    const durationMs = Math.round(performance.now() - start);
    signal.throwIfAborted();

    const output = stripVTControlCharacters(buffer.text());
    writeFileSync(
      join(outputFolder, `${Date.now()}-${++this.#count}-${label}.log`),
      `$ ${command}\n${output}`,
    );
    return {
      output,
      execution: { exitCode, durationMs, excerpt: excerptOf(mask(output), exitCode === 0) },
    };
  }
}

/** The end of the output; of a failure, also the place where it first complains. */
export function excerptOf(output: string, passed: boolean): string {
  const text = output.trim();
  const length = passed ? EXCERPT_LENGTH.passing : EXCERPT_LENGTH.failing;
  if (text.length <= length) return printable(text);
  const start = passed ? -1 : text.search(FIRST_COMPLAINT);
  if (start < 0 || start >= text.length - length) return printable(`…${text.slice(-length)}`);
  return printable(`${text.slice(start, start + length * 0.75)}\n…\n${text.slice(-length * 0.25)}`);
}
