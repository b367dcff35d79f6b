import type * as z from "zod";

/** One line for each thing that a schema rejected, led by the path of the field. */
export function fieldProblems(error: z.ZodError): string[] {
  return error.issues.slice(0, 20).flatMap((issue) => {
    if (issue.code === "unrecognized_keys") {
      return issue.keys.slice(0, 20).map((key) => `${pathOf([...issue.path, key])}: unknown field`);
    }
    const message = issue.code === "invalid_key" ? issue.issues[0]?.message : issue.message;
    return `${pathOf(issue.path) || "top level"}: ${message}`;
  });
}

const pathOf = (path: PropertyKey[]) =>
  path
    .map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`))
    .join("")
    .replace(/^\./, "");
