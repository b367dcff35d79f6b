import { Client, ifServed } from "../../client/client.js";
import type { Project } from "../../config/project.js";
import type { InputOf, OutputOf } from "../../protocol/contracts.js";
import type { Reading } from "./unserved.js";

/** Asks the daemon if it serves, and otherwise reads the logs. It never starts one. */
export async function ask<Name extends Reading>(
  project: Project,
  name: Name,
  input: InputOf<Name>,
): Promise<OutputOf<Name>> {
  const served = await ifServed(new Client(project.socket).call(name, input));
  return served ?? (await import("./unserved.js")).answerFromLogs(project, name, input);
}
