import { stripVTControlCharacters } from "node:util";
import which from "which";
import { Refusal } from "../../../machines/refusal.js";
import { OutputBuffer } from "../../process/output-buffer.js";
import type { Host } from "../port.js";
import { failureOf, interrupted, lacking, notInstalled } from "./failures.js";
import { complaintIn } from "./output.js";

const OUTPUT_BYTES = 4 * 1024 * 1024;
const ANSWER_SECONDS = 45;

export interface Exit {
  code: number;
  stdout: string;
  stderr: string;
}

export type CliHost = Omit<Host, "contextRoot">;

export function findMaestroCli(env: NodeJS.ProcessEnv): string {
  const program = which.sync("maestro-cli", { nothrow: true, path: env.PATH });
  if (!program) throw notInstalled();
  return program;
}

/** RunMaestro's command line, as a supervised child. */
export class MaestroCli {
  readonly #host: CliHost;
  readonly #program: string;

  constructor(host: CliHost) {
    this.#host = host;
    this.#program = findMaestroCli(host.env);
  }

  get isInterrupted(): boolean {
    return this.#host.signal.aborted;
  }

  /** Resolves once it has ended, with all that it started. */
  async run(args: string[], stop: AbortSignal, onLine?: (line: string) => void): Promise<Exit> {
    const { root, env, supervisor, signal } = this.#host;
    const child = supervisor.spawn([this.#program, ...args], {
      cwd: root,
      env,
      signal: AbortSignal.any([signal, stop]),
    });
    child.stdin.end();
    const [stdout, stderr] = [new OutputBuffer(OUTPUT_BYTES), new OutputBuffer(OUTPUT_BYTES)];
    child.stderr.on("data", stderr.add);

    // Events hold raw U+2028, at which `readline` would split them.
    const decoder = new TextDecoder();
    let partial = "";
    child.stdout.on("data", (chunk: Buffer) => {
      stdout.add(chunk);
      const [rest = "", ...lines] = decoder.decode(chunk, { stream: true }).split("\n");
      if (partial.length < OUTPUT_BYTES * 4) partial += rest;
      for (const line of lines) {
        onLine?.(partial);
        partial = line;
      }
    });
    const code = await child.ended.catch((cause: unknown) => {
      throw failureOf(1, Refusal.from(cause).message);
    });
    onLine?.(partial);
    return { code, stdout: stdout.text(), stderr: stderr.text() };
  }

  /** What a short command printed. Exit 0 alone does not make it a success. */
  async ask(args: string[]): Promise<string> {
    const limit = AbortSignal.timeout(ANSWER_SECONDS * 1000);
    const { code, stdout, stderr } = await this.run(args, limit);
    if (this.isInterrupted) throw interrupted();
    if (limit.aborted) throw failureOf(5, "");
    const complaint = complaintIn(stdout) ?? complaintIn(stderr);
    if (code === 0 && complaint === undefined) return stripVTControlCharacters(stdout);
    throw failureOf(code, complaint || stripVTControlCharacters(stderr.trim() || stdout));
  }

  /** Builds with one version number differ, so only its help says what one can do. Returns its flags. */
  async require(command: string, flags: string[]): Promise<Set<string>> {
    const words = new Set((await this.ask([command, "--help"])).match(/[\w-]+/g));
    // For a command that it lacks, it prints its general help and exits 0.
    if (!words.has(command)) throw lacking(`the command \`${command}\``);
    const missing = flags.filter((flag) => !words.has(flag));
    if (missing.length > 0) throw lacking(`\`${command} ${missing.join(" ")}\``);
    return words;
  }
}

/** The flags that have a value, as arguments. */
export const flagsOf = (values: Record<string, string | undefined>): string[] =>
  Object.entries(values).flatMap(([flag, value]) => (value === undefined ? [] : [flag, value]));

/** A name or an id that maestro-cli cannot take for an option. */
export function operand(value: string, what: string): string {
  if (/^[^\s-]/.test(value)) return value;
  throw new Refusal(
    "USAGE",
    `${what} must not be empty, or begin with a dash or a space: "${value}".`,
    "Give another one.",
  );
}
