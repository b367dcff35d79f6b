import type { Project } from "../config/project.js";

/** One call of a command, as it was typed. */
export interface Invocation {
  project: Project;
  args: string[];
  flag: (name: string) => boolean;
  option: (name: string) => string | undefined;
  /** Whether a person can be asked. */
  interactive: boolean;
  /** Prints a line while the command works. With `--json` it goes to standard error. */
  progress: (line: string) => void;
}

export interface Result<Value = unknown> {
  /** What `--json` prints. */
  json: Value;
  /** The same for a person. It is given a copy of `json` in which no text can steer a terminal. */
  text(value: Value): string;
  next: string | null;
  /** The text is a document that may be piped on, so the next step goes to standard error. */
  isDocument?: boolean;
  exitCode?: number;
  /** Nothing is left to do after printing, so Node need not wind down first. */
  exitsAtOnce?: boolean;
}

export type Handler = (invocation: Invocation) => Promise<Result>;

/** Ties the type of `text` to that of `json`. */
export const result = <Value>(value: Result<Value>): Result => value;

export interface CommandEntry {
  /** The arguments, as help shows them: `[ID]` is optional, and `X…` may repeat. */
  args?: string;
  summary: string;
  example: string;
  /** Help by option. A name such as `timeout SECONDS` takes a value. */
  options?: Record<string, string>;
  /** The one-letter names of options. */
  shorts?: Record<string, string>;
  /** Loaded only when called, so that each command pays for its own dependencies alone. */
  load(): Promise<Handler>;
}

/** A command whose first argument names another, which has its own options and help. */
export interface CommandGroup extends Omit<CommandEntry, "load"> {
  subcommands(): Promise<Record<string, CommandEntry>>;
}

export type Commands = Map<string, CommandEntry | CommandGroup>;
