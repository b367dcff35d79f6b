import { finished } from "node:stream/promises";
import { pathToFileURL } from "node:url";
import { Refusal } from "../../machines/refusal.js";
import { importUrl, packagePath } from "../config/installation.js";
import { result, type Invocation, type Result } from "./command.js";

/** Hands standard input and output to another face, until its client hangs up. */
export async function serveOnStdio(face: "lsp" | "mcp", call: Invocation): Promise<Result> {
  if (call.interactive) {
    throw new Refusal(
      "USAGE",
      `\`maestro ${face}\` speaks a protocol on standard input and output, and is started by another program.`,
      `${packagePath("docs/editors.md")} shows how to set that up.`,
    );
  }
  await importUrl(pathToFileURL(packagePath(`dist/${face}.js`)).href);
  await finished(process.stdin, { writable: false });
  return result({ json: {}, text: () => "", next: null });
}
