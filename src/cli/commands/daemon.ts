import { existsSync, readFileSync } from "node:fs";
import { Refusal } from "../../../machines/refusal.js";
import { Client, ifServed } from "../../client/client.js";
import { daemonLogPath, stopDaemon } from "../../client/connect.js";
import type { OutputOf } from "../../protocol/contracts.js";
import { refuseInsideRun, trustedDaemon } from "../access.js";
import { result, type Handler } from "../command.js";

const LOG_LINES = 200;

const running = (json: OutputOf<"daemon">) =>
  result({
    json,
    text: ({ pid, version, socket }) =>
      `The daemon is running: version ${version}, pid ${pid}, at ${socket}`,
    next: "See the specs with `maestro status`.",
  });

const stopped = (socket: string, text: string) =>
  result({
    json: { running: false, pid: null, socket },
    text: () => text,
    next: "`maestro daemon start` starts it, as does any command that changes something.",
  });

const actions: Record<string, Handler> = {
  start: async (call) => running(await (await trustedDaemon(call)).call("daemon", {})),

  async stop({ project: { socket } }) {
    refuseInsideRun();
    const pid = await stopDaemon(new Client(socket));
    return stopped(
      socket,
      pid
        ? "The daemon has stopped. The next one resumes a run that was under way."
        : "The daemon was not running.",
    );
  },

  async status({ project: { socket } }) {
    const json = await ifServed(new Client(socket).call("daemon", {}));
    return json ? running(json) : stopped(socket, "The daemon is not running.");
  },

  async logs({ project }) {
    const path = daemonLogPath(project);
    const lines = existsSync(path)
      ? readFileSync(path, "utf8").split("\n").filter(Boolean).slice(-LOG_LINES)
      : [];
    const next = `The whole log is ${path}. Transcripts and full probe output are in runs/ beside it.`;
    return result({
      json: { path, lines },
      text: (safe) => safe.lines.join("\n"),
      next,
      isDocument: true,
    });
  },
};

export const daemon: Handler = (call) => {
  const [name = ""] = call.args;
  const action = Object.hasOwn(actions, name) && actions[name];
  if (action) return action(call);
  throw new Refusal(
    "USAGE",
    `There is no command "daemon ${name}".`,
    `Use one of ${Object.keys(actions).join(", ")}.`,
  );
};
