import { existsSync } from "node:fs";
import defer * as http from "node:http";
import defer * as net from "node:net";
import { dirname } from "node:path";
import { limits, refuseOverLimit } from "../../machines/limits.js";
import { Refusal } from "../../machines/refusal.js";
import { refuseForeignFolder } from "../config/project.js";
import type { InputOf, OutputOf } from "../protocol/contracts.js";
import { endpoints, EVENTS_PATH, ONLY_SPEC, type Operation } from "../protocol/endpoints.js";
import type { StreamMessage } from "../protocol/status.js";

/** The daemon's API, typed by its contracts. A refusal is thrown as a `Refusal`. */
export class Client {
  readonly socket: string;
  readonly #token: string | undefined;

  /** With a run's `token`, the client is that run's agent. */
  constructor(socket: string, token?: string) {
    refuseForeignFolder(dirname(socket));
    this.socket = socket;
    this.#token = token;
  }

  async call<Name extends Operation>(
    name: Name,
    input: InputOf<Name>,
    signal?: AbortSignal,
  ): Promise<OutputOf<Name>> {
    const { method, path, access } = endpoints[name];
    const { id, ...fields }: { id?: string } & Record<string, unknown> = input;
    const query = Object.entries(method === "GET" ? fields : {}).flatMap(([key, value]) =>
      value === undefined ? [] : `${key}=${JSON.stringify(value)}`,
    );
    const url = `${path.replace(":id", encodeURIComponent(id || ONLY_SPEC))}?${query.join("&")}`;
    const body = method === "POST" ? JSON.stringify(fields) : undefined;
    const response = await this.#send(
      url,
      body,
      access === "reader" ? undefined : this.#token,
      signal,
    );

    const answer = JSON.parse(await textOf(response));
    if (response.statusCode === 200) return answer;
    throw new Refusal(answer.error.code, answer.error.message, answer.error.hint);
  }

  /** Resolves once subscribed. The messages end when the daemon stops or `signal` aborts. */
  async events(signal?: AbortSignal): Promise<AsyncIterable<StreamMessage>> {
    const { createParser } = await import("eventsource-parser");
    const response = await this.#send(EVENTS_PATH, undefined, undefined, signal);
    const ready: StreamMessage[] = [];
    const parser = createParser({ onEvent: ({ data }) => ready.push(JSON.parse(data)) });
    return (async function* () {
      try {
        for await (const chunk of response.setEncoding("utf8")) {
          parser.feed(chunk);
          yield* ready.splice(0);
        }
      } catch (error) {
        if (error !== response.errored) throw error;
      }
    })();
  }

  async #send(
    path: string,
    body: string | undefined,
    token: string | undefined,
    signal?: AbortSignal,
  ): Promise<http.IncomingMessage> {
    refuseOverLimit("The request", Buffer.byteLength(body ?? ""), limits.requestBytes);
    // Without a daemon, a command is spared loading the HTTP client.
    if (!existsSync(this.socket)) throw unreachable(undefined);
    const createConnection = () => net.connect(this.socket);
    const headers = {
      ...(body && { "content-type": "application/json" }),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    return new Promise((resolve, reject) => {
      http
        .request(
          {
            createConnection,
            method: body ? "POST" : "GET",
            path,
            headers,
            signal,
          },
          resolve,
        )
        .on("error", (error) => reject(signal?.aborted ? signal.reason : unreachable(error)))
        .end(body);
    });
  }
}

/** Iterating over the stream would add a millisecond to every command. */
const textOf = (response: http.IncomingMessage) =>
  new Promise<string>((resolve, reject) => {
    const chunks: Buffer[] = [];
    response
      .on("data", (chunk: Buffer) => chunks.push(chunk))
      .on("end", () => resolve(Buffer.concat(chunks).toString()))
      .on("error", (cause) => reject(unreachable(cause)));
  });

const unreachable = (cause: unknown) =>
  new Refusal(
    "DAEMON_UNREACHABLE",
    "The daemon does not answer.",
    "Start it with `maestro daemon start`; `maestro daemon logs` may say why it ended.",
    { cause },
  );

/** The answer, or null where no daemon serves the socket. */
export async function ifServed<Answer>(call: Promise<Answer>): Promise<Answer | null> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof Refusal && error.code === "DAEMON_UNREACHABLE") return null;
    throw error;
  }
}
