import { createReadStream, existsSync, realpathSync } from "node:fs";
import { parseJson } from "../../../machines/json.js";
import { limits, refuseOverLimit } from "../../../machines/limits.js";
import { Refusal } from "../../../machines/refusal.js";
import { Client } from "../../client/client.js";
import type { Project } from "../../config/project.js";
import { decodeText } from "../../documents/text.js";
import { ask } from "../../daemon/view/ask.js";
import { anyDaemon } from "../access.js";
import { result, type Handler } from "../command.js";

/** Inside a run the daemon is known, whatever folder the agent has moved to. */
function runClient({ socket }: Project): Client | undefined {
  const { MAESTRO_SOCKET, MAESTRO_RUN_TOKEN: token } = process.env;
  return token ? new Client(MAESTRO_SOCKET ?? socket, token) : undefined;
}

export const brief: Handler = async ({ project, args: [id] }) => {
  const json = await (runClient(project)?.call("brief", { id }) ?? ask(project, "brief", { id }));
  return result({
    json,
    text: (safe) => safe.brief,
    next: "Do the work, then run `maestro handoff FILE`.",
    isDocument: true,
  });
};

export const handoff: Handler = async ({ project, args: [file = "-"] }) => {
  const name = file === "-" ? "standard input" : file;
  const claim = await readHandoff(file, name);
  const inRun = runClient(project);
  const client = inRun ?? (await anyDaemon(project));
  const json = await client
    .call("handoff", { handoff: claim, file: file === "-" ? undefined : realpathSync(file) })
    .catch((error: unknown) => {
      const { code, message, hint } = Refusal.from(error);
      throw new Refusal(code, `The handoff in ${name} is refused. ${message}`, hint, {
        cause: error,
      });
    });
  return result({
    json,
    text: ({ run }) => `The handoff for ${run} is recorded.`,
    next: inRun
      ? "Stop now. Maestro runs the proof once you have."
      : "See how it holds up with `maestro wait`.",
  });
};

async function readHandoff(file: string, name: string): Promise<unknown> {
  if (file !== "-" && !existsSync(file))
    throw new Refusal(
      "NOT_FOUND",
      `There is no file ${file}.`,
      "Give the path of the handoff, or - for standard input.",
    );
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
    refuseOverLimit(`The handoff in ${name}`, (bytes += chunk.length), limits.handoffBytes);
    chunks.push(chunk);
  }
  return parseJson(decodeText(Buffer.concat(chunks), name), name, "INVALID_HANDOFF");
}
