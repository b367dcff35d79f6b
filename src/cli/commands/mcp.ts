import { statSync } from "node:fs";
import { Refusal } from "../../../machines/refusal.js";
import type { Handler } from "../command.js";
import { serveOnStdio } from "../stdio-face.js";

export const mcp: Handler = (call) => {
  // Desktop clients start their servers in no folder in particular.
  const [folder = "."] = call.args;
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Refusal(
      "NOT_FOUND",
      `There is no folder ${folder}.`,
      "Name a folder of the project.",
    );
  process.chdir(folder);
  return serveOnStdio("mcp", call);
};
