import * as z from "zod";
import { Refusal } from "../../machines/refusal.js";
import { printable } from "../documents/text.js";

/** A zod schema as the parameters of a Pi tool. */
export function parametersOf(schema: z.ZodType): object {
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(schema, { io: "input" });
  return parameters;
}

/** Pi shows a model only the message of an error, so that must hold the code and the mend. */
export function failTool(error: unknown): never {
  const { code, message, hint } = Refusal.from(error);
  throw new Error(printable(`${code}: ${message}\n${hint}`), { cause: error });
}
