import { readFileSync } from "node:fs";
import type { Role } from "../../machines/handoff.js";
import { packagePath } from "../config/installation.js";

export const instructionsPath = (role: Role): string => packagePath(`agents/${role}.md`);

/** The whole brief of an agent that takes no system prompt, and hands off by the command. */
export const fullBrief = (role: Role, brief: string): string =>
  [
    readFileSync(instructionsPath(role), "utf8").trim(),
    brief.trim(),
    "## How to hand off",
    "Pipe the handoff JSON to `maestro handoff -`, or save it outside the project and run `maestro handoff FILE`. If it is refused, mend what the message names and submit it again. Once it is accepted, stop.\n",
  ].join("\n\n");
