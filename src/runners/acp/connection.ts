import { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import {
  client,
  ndJsonStream,
  RequestError,
  type AgentRequestMethod,
  type AgentRequestParamsByMethod,
  type AgentRequestResponsesByMethod,
  type ClientConnection,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
} from "@agentclientprotocol/sdk/unstable";
import which from "which";
import * as z from "zod";
import type { AcpAgent, AgentSettings } from "../../config/schema.js";
import { OutputBuffer } from "../../process/output-buffer.js";
import { AgentFailure, type Host } from "../port.js";
import { credentialsFailure, requestFailure } from "./failures.js";
import { profiles } from "./profiles.js";

/** How long a dying agent may take between closing its output and exiting. */
const EXIT_MS = 2000;

/** The first retry may be a sign-in that is being renewed. */
const TRIES_OF_A_KEY = 3;

const claudeRetrySchema = z.object({
  message: z.object({
    attempt: z.number(),
    error_status: z.number().nullable(),
    error: z.string(),
  }),
});

/** Behind a proxy, an agent would send the handoff and its token there, and not to this machine. */
function withoutLoopbackProxy(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const exempt = env.no_proxy || env.NO_PROXY;
  if (exempt === "*" || !Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name)))
    return {};
  const hosts = [exempt, "127.0.0.1"].filter(Boolean).join(",");
  return { no_proxy: hosts, NO_PROXY: hosts };
}

/** One agent's process, and the protocol on its standard input and output. */
export class Connection {
  onUpdate: (update: SessionUpdate) => void = () => {};
  onRetry: (cause: string) => void = () => {};
  readonly #agent: AcpAgent;
  readonly #link: ClientConnection;
  readonly #ending = new AbortController();
  readonly #complaints = new OutputBuffer(64 * 1024);
  readonly #ended: Promise<number>;
  #failure: AgentFailure | undefined;
  #isCancelled = false;

  constructor(agent: AcpAgent, { role, model }: AgentSettings, { root, env, supervisor }: Host) {
    const profile = profiles[agent];
    const [program] = profile.argv;
    if (!which.sync(program, { nothrow: true, path: env.PATH })) {
      throw new AgentFailure(
        `The ${role}'s agent ${agent} needs the program \`${program}\`, which is not on the PATH. Install it with ${profile.install}, or configure another agent.`,
      );
    }
    const start = model ? profile.startWithModel?.(model) : undefined;
    const child = supervisor.spawn([...profile.argv, ...(start?.args ?? [])], {
      cwd: root,
      env: { ...profile.env, ...env, ...start?.env, ...withoutLoopbackProxy(env) },
      signal: this.#ending.signal,
    });
    child.stderr.on("data", this.#complaints.add);

    this.#agent = agent;
    // With neither files nor terminals on offer, the agent uses its own tools for both.
    this.#link = client({ name: "maestro" })
      .onRequest("session/request_permission", ({ params }) => this.#permit(params))
      .onNotification("session/update", ({ params }) => this.onUpdate(params.update))
      .onNotification("_claude/sdkMessage", claudeRetrySchema, ({ params: { message } }) => {
        const cause = `${message.error_status ?? "no answer"} ${message.error}`;
        this.onRetry(cause);
        if (message.error_status === 401 && message.attempt >= TRIES_OF_A_KEY)
          this.fail(credentialsFailure(agent, cause));
      })
      .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
    // A program that could not be started at all ends as it would in a shell.
    this.#ended = child.ended
      .catch((error: unknown) => (this.#complaints.add(Buffer.from(String(error))), 126))
      .finally(() => this.#link.close());
  }

  /** Throws an `AgentFailure` if the agent answers with an error, or is gone. */
  async request<Method extends AgentRequestMethod>(
    method: Method,
    params: AgentRequestParamsByMethod[Method],
  ): Promise<AgentRequestResponsesByMethod[Method]> {
    try {
      return await this.#link.agent.request(method, params);
    } catch (error) {
      if (this.#failure) throw this.#failure;
      if (error instanceof RequestError && !this.#link.signal.aborted)
        throw requestFailure(this.#agent, method, error);
      const code = await Promise.race([this.#ended, sleep(EXIT_MS, null, { ref: false })]);
      throw new AgentFailure(
        `${this.#agent} ${code === null ? "broke off the connection" : `exited ${code}`} before it had finished. Check that \`${profiles[this.#agent].argv.join(" ")}\` starts, and is up to date.`,
        this.complaints() || String(error),
      );
    }
  }

  /** Asks the agent to stop its turn, and permits nothing from then on. */
  cancel(sessionId: string): void {
    this.#isCancelled = true;
    this.#link.agent.notify("session/cancel", { sessionId }).catch(() => {});
  }

  /** Ends the agent, and every open request with this failure. */
  fail(failure: AgentFailure): void {
    this.#failure ??= failure;
    void this.close();
  }

  complaints(): string {
    return stripVTControlCharacters(this.#complaints.text());
  }

  /** Some agents outlive their input, so the process is ended too. */
  async close(): Promise<void> {
    this.#link.close();
    this.#ending.abort();
    await this.#ended;
  }

  /**
   * Nobody is there to ask, and the owner's approval covers the run. `allow_always` is never
   * chosen, because agents write that into the owner's own settings.
   */
  #permit({ options }: RequestPermissionRequest): RequestPermissionResponse {
    const ofKind = (wanted: string) => options.find(({ kind }) => kind === wanted);
    const option = this.#isCancelled ? undefined : (ofKind("allow_once") ?? ofKind("reject_once"));
    return {
      outcome: option
        ? { outcome: "selected", optionId: option.optionId }
        : { outcome: "cancelled" },
    };
  }
}
