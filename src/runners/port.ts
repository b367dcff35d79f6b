import type { Usage } from "../../machines/events.js";
import type { AgentSettings } from "../config/schema.js";
import type { Supervisor } from "../process/supervisor.js";

/** An agent could not do its turn. The message names the cause and the mend, and becomes the hold. */
export class AgentFailure extends Error {
  /** What the agent printed. It may hold secrets, and is masked before it is cut short. */
  readonly output: string;

  constructor(message: string, output = "") {
    super(message);
    this.output = output;
  }
}

/** Where and how an agent may be started. */
export interface Host {
  root: string;
  /** Instructions from above this folder are the user's, not the project's. */
  contextRoot: string;
  env: NodeJS.ProcessEnv;
  supervisor: Supervisor;
  /** Aborts when the run is ended from outside. */
  signal: AbortSignal;
}

export interface RunContext extends Host {
  settings: AgentSettings;
  /** For the transcript. A resumed run gets the same folder again. */
  folder: string;
  onActivity(text: string): void;
  /** The run's total so far. */
  onUsage(usage: Usage): void;
  /** Whether this attempt's handoff is recorded. Nothing else makes a turn a success. */
  hasHandoff(): boolean;
}

export interface Turn {
  attempt: number;
  /** Everything about this run, without the role's standing instructions. */
  brief: string;
  /** The part of the brief that is new since the last turn. */
  feedback: string;
  /** Resolves when the attempt's handoff is recorded. */
  handedOff: Promise<void>;
  /** Aborts when the run is ended, or its time is up. */
  signal: AbortSignal;
}

/** One agent with a fresh context, for one run. */
export interface Session {
  model: string | null;
  /** Where the agent differs from what was configured. */
  notices: string[];
  /** Resolves when the agent has stopped working, with a handoff or without. */
  turn(turn: Turn): Promise<void>;
  /** Leaves no process behind. */
  close(): Promise<void>;
}

/** One kind of agent. Its methods throw `AgentFailure` for all that the owner can mend. */
export interface Runner {
  /** Checks the program, models and credentials of these roles, without asking a model. It may return notices. */
  check(roles: AgentSettings[], host: Host): Promise<string[] | void>;
  open(context: RunContext): Promise<Session>;
}
