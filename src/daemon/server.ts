import {
  fastify,
  type FastifyError,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
} from "fastify";
import { fieldProblems } from "../../machines/field-problems.js";
import { limits } from "../../machines/limits.js";
import { ownerOnly, Refusal, type ErrorCode } from "../../machines/refusal.js";
import { version } from "../config/installation.js";
import { contracts, type RequestOf } from "../protocol/contracts.js";
import {
  endpoints,
  EVENTS_PATH,
  ONLY_SPEC,
  OPENAPI_PATH,
  operations,
  type Operation,
} from "../protocol/endpoints.js";
import defer * as openApi from "../protocol/openapi.js";
import type { StreamMessage } from "../protocol/status.js";
import type { Handlers } from "./handlers.js";
import type { Ledger } from "./ledger.js";

/** A subscriber with this much unread is dropped. It can catch up from the log. */
const BACKLOG_BYTES = 8 * 1024 * 1024;

const statusCodes: Partial<Record<ErrorCode, number>> = {
  USAGE: 400,
  INVALID_TOKEN: 401,
  OWNER_ONLY: 403,
  NOT_FOUND: 404,
  TIMED_OUT: 408,
  TOO_LARGE: 413,
  WRITE_FAILED: 507,
  INTERNAL: 500,
};

const SEE_OPENAPI = `GET ${OPENAPI_PATH} describes every call.`;

const unused = (): never => {
  throw new Error("No route has a JSON schema.");
};

export function createServer(ledger: Ledger, handlers: Handlers): FastifyInstance {
  const app = fastify({
    bodyLimit: limits.requestBytes,
    forceCloseConnections: true,
    // zod checks the requests, and fastify would load its own compilers for nothing.
    schemaController: { compilersFactory: { buildValidator: unused, buildSerializer: unused } },
    routerOptions: { maxParamLength: 1000 },
  });
  // `curl -d` labels JSON as a form.
  app.addContentTypeParser("*", { parseAs: "string" }, app.getDefaultJsonParser("error", "error"));

  for (const name of operations) {
    const { method, path: url } = endpoints[name];
    app.route({ method, url, handler: (request, reply) => handle(name, handlers, request, reply) });
  }
  app.get(OPENAPI_PATH, () => openApi.openApiDocument(version));
  app.get(EVENTS_PATH, (_request, reply) => stream(ledger, reply));

  app.setNotFoundHandler(({ method, url }) => {
    throw new Refusal("NOT_FOUND", `There is no ${method} ${url}.`, SEE_OPENAPI);
  });
  app.setErrorHandler((error: FastifyError, _request, reply) => {
    const refusal = refusalOf(error);
    if (refusal.code === "INTERNAL") ledger.logger.error({ err: error }, "a request failed");
    return reply.code(statusCodes[refusal.code] ?? 409).send({ error: refusal.toJSON() });
  });
  return app;
}

async function handle<Name extends Operation>(
  name: Name,
  handlers: Handlers,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<unknown> {
  const token = request.headers.authorization?.replace(/^Bearer\s*/i, "");
  if (token !== undefined && endpoints[name].access !== "agent") throw ownerOnly();

  const { id } = request.params as { id?: string };
  const fields = request.method === "GET" ? request.query : request.body;
  const parsed = contracts[name].input.safeParse({
    ...(fields as object),
    ...(id && id !== ONLY_SPEC && { id }),
  });
  if (!parsed.success)
    throw new Refusal("USAGE", fieldProblems(parsed.error).join("\n"), SEE_OPENAPI);

  const gone = new AbortController();
  reply.raw.once("close", () => gone.abort());
  return handlers[name](parsed.data as RequestOf<Name>, { token, gone: gone.signal });
}

function stream(ledger: Ledger, reply: FastifyReply): void {
  const { raw } = reply.hijack();
  const send = (message: StreamMessage) => {
    raw.write(`data: ${JSON.stringify(message)}\n\n`);
    if (raw.writableLength <= BACKLOG_BYTES) return;
    ledger.off("message", send).logger.warn("dropped a subscriber that had stopped reading");
    raw.destroy();
  };
  raw
    .writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" })
    .write(": subscribed\n\n");
  ledger.on("message", send);
  raw.once("close", () => ledger.off("message", send));
}

function refusalOf(error: FastifyError): Refusal {
  if (error.statusCode === 413)
    return new Refusal(
      "TOO_LARGE",
      `The request is larger than the limit of ${limits.requestBytes} bytes.`,
      "Send less.",
    );
  return error.statusCode && error.statusCode < 500
    ? new Refusal("USAGE", error.message, SEE_OPENAPI)
    : Refusal.from(error);
}
