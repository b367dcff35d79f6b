import * as z from "zod";
import { eventSchema } from "../../machines/events.js";
import { handoffSchemas } from "../../machines/handoff.js";
import { errorCodes } from "../../machines/refusal.js";
import { contracts } from "./contracts.js";
import { endpoints, EVENTS_PATH, operations, type Operation } from "./endpoints.js";
import { streamMessageSchema } from "./status.js";

const errorSchema = z.object({
  error: z.object({
    code: z.union(
      Object.entries(errorCodes).map(([code, meaning]) => z.literal(code).describe(meaning)),
    ),
    message: z.string(),
    hint: z.string(),
  }),
});

function jsonSchema(schema: z.ZodType, io: "input" | "output" = "output") {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io });
  return rest;
}

const json = (schema: object) => ({ content: { "application/json": { schema } } });

function describe(name: Operation) {
  const { method, path, access } = endpoints[name];
  const { summary, input, output } = contracts[name];
  const { properties: { id, ...fields } = {}, ...body } = jsonSchema(input, "input");
  const query = Object.entries(method === "GET" ? fields : {});
  return {
    operationId: name,
    summary,
    parameters: [
      ...(path.includes(":id") ? [{ name: "id", in: "path", required: true, schema: id }] : []),
      ...query.map(([field, schema]) => ({ name: field, in: "query", schema })),
    ],
    ...(method === "POST" && { requestBody: json({ ...body, properties: fields }) }),
    ...(access === "agent" && { security: [{ runToken: [] }, {}] }),
    responses: {
      200: { description: "Done", ...json(jsonSchema(output())) },
      default: { description: "Refused", ...json({ $ref: "#/components/schemas/Error" }) },
    },
  };
}

export function openApiDocument(version: string): object {
  const stream = {
    "text/event-stream": { schema: { $ref: "#/components/schemas/StreamMessage" } },
  };
  const paths: Record<string, object> = {
    [EVENTS_PATH]: {
      get: {
        operationId: "events",
        summary: "Events, changes of status and live activity, from now on",
        responses: {
          200: { description: "One StreamMessage in each `data` field", content: stream },
        },
      },
    },
  };
  for (const name of operations) {
    const path = endpoints[name].path.replace(":id", "{id}");
    paths[path] = { ...paths[path], [endpoints[name].method.toLowerCase()]: describe(name) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Maestro daemon", version },
    paths,
    components: {
      securitySchemes: {
        runToken: {
          type: "http",
          scheme: "bearer",
          description: "MAESTRO_RUN_TOKEN. An external run has none.",
        },
      },
      schemas: {
        Error: jsonSchema(errorSchema),
        Event: jsonSchema(eventSchema),
        StreamMessage: jsonSchema(streamMessageSchema),
        BuilderHandoff: jsonSchema(handoffSchemas.builder, "input"),
        VerifierHandoff: jsonSchema(handoffSchemas.verifier, "input"),
        SimplifierHandoff: jsonSchema(handoffSchemas.simplifier, "input"),
      },
    },
  };
}
