import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { roles } from "../../../machines/handoff.js";
import { agentSettings, type AgentSettings } from "../../config/schema.js";
import { renderBrief, renderLastAttempt } from "../../documents/brief.js";
import { count } from "../../documents/text.js";
import type { Supervisor } from "../../process/supervisor.js";
import { AgentFailure, type Host, type Session } from "../../runners/port.js";
import { checkAgents, runners } from "../../runners/runners.js";
import { agentEnvironment } from "./agent-environment.js";
import type { Bench } from "./bench.js";

/** The agent of one run: its token, its session, and its time. */
export class Agent {
  readonly token = randomBytes(24).toString("hex");
  readonly settings: AgentSettings;
  /** While it is true, a second handoff replaces the first. */
  isInTurn = false;
  /** The last refusal of a handoff in this turn, which may be why there is none. */
  lastRefusal: string | undefined;

  readonly #bench: Bench;
  readonly #host: Host;
  #session: Session | undefined;
  #msLeft: number;

  constructor(bench: Bench, supervisor: Supervisor, ownerEnv: NodeJS.ProcessEnv) {
    const { spec, role, config, signal, ledger } = bench;
    const { root } = spec.project;
    const env = agentEnvironment(spec.project, ownerEnv, {
      role,
      specId: spec.id,
      token: this.token,
    });
    this.#bench = bench;
    this.#host = {
      root,
      contextRoot: ledger.view.now.repository?.top ?? root,
      env,
      supervisor,
      signal,
    };
    this.settings = agentSettings(config, role);
    this.#msLeft = this.settings.timeoutMinutes * 60_000;
  }

  /** Finds a wrong model or a missing key now, and not after an hour of building. */
  async checkEveryRole(): Promise<void> {
    const { config } = this.#bench;
    const all = roles.filter((role) => config[role]).map((role) => agentSettings(config, role));
    await this.#timed((signal) => checkAgents(all, { ...this.#host, signal }));
  }

  async open(): Promise<Session> {
    const bench = this.#bench;
    mkdirSync(bench.folder, { recursive: true });
    return (this.#session ??= await this.#timed((signal) =>
      runners[this.settings.agent].open({
        ...this.#host,
        signal,
        settings: this.settings,
        folder: bench.folder,
        onActivity: (text) => bench.announce("agent", text),
        onUsage(usage) {
          bench.usage = usage;
          bench.ledger.emit("stirred", bench.spec);
        },
        hasHandoff: () => !!bench.spec.state.run?.handoff,
      }),
    ));
  }

  /** Returns with this attempt's handoff recorded, or throws. */
  async takeTurn(): Promise<void> {
    const { spec, ledger, run } = this.#bench;
    const hasHandoff = () => !!spec.state.run?.handoff;
    let onRecorded = () => {};
    const handedOff = new Promise<void>((resolve) => {
      onRecorded = () => {
        if (hasHandoff()) resolve();
      };
    });
    ledger.on("recorded", onRecorded);
    this.lastRefusal = undefined;
    this.isInTurn = this.settings.agent !== "external";
    try {
      const session = await this.open();
      const [brief, feedback] = [
        renderBrief(spec.state, run, spec.id, spec.nameOf()),
        renderLastAttempt(spec.state, run),
      ];
      await this.#timed((signal) =>
        session.turn({ attempt: run.attempt, brief, feedback, handedOff, signal }),
      );
    } catch (error) {
      // A run is judged by its recorded handoff alone, however the agent ended.
      if (!(error instanceof AgentFailure && hasHandoff())) throw error;
      await this.close();
    } finally {
      this.isInTurn = false;
      ledger.off("recorded", onRecorded);
    }
  }

  async close(): Promise<void> {
    await this.#session?.close();
    this.#session = undefined;
  }

  /** The time limit counts the agent's own time over all attempts, and not the proofs between them. */
  async #timed<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const { role, agent, timeoutMinutes } = this.settings;
    const limit = new AbortController();
    const timer =
      agent === "external" ? undefined : setTimeout(() => limit.abort(), Math.max(0, this.#msLeft));
    const start = performance.now();
    const [outcome] = await Promise.allSettled([
      work(AbortSignal.any([this.#bench.signal, limit.signal])),
    ]);
    clearTimeout(timer);
    this.#msLeft -= performance.now() - start;

    if (limit.signal.aborted) {
      throw new AgentFailure(
        `The ${role} timed out after ${count(timeoutMinutes, "minute")}. Raise ${role}.timeoutMinutes if it needs longer.`,
      );
    }
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }
}
