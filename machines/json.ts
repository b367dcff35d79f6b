import { parse, printParseErrorCode, type ParseError } from "jsonc-parser";
import { Refusal, type ErrorCode } from "./refusal.js";

/** JSON as people type it, comments and trailing commas included. An error names its line. */
export function parseJson(text: string, file: string, code: ErrorCode): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split("\n").length;
  const what = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  throw new Refusal(
    code,
    `${file}:${line}: this is not valid JSON (${what}).`,
    "Mend the file, and try again.",
  );
}
