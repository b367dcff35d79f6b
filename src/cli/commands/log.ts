import type { LoggedEvent } from "../../../machines/events.js";
import { isFinished } from "../../../machines/phases.js";
import { describeEvent } from "../../documents/story.js";
import { ask } from "../../daemon/view/ask.js";
import { result, type Handler } from "../command.js";
import { follow } from "../follow.js";
import { paint } from "../terminal.js";

export const log: Handler = async ({ project, args: [id], flag, progress }) => {
  const json = await ask(project, "log", { id });
  if (!flag("follow"))
    return result({
      json,
      text: ({ events }) => events.map(eventLine).join("\n") || "Nothing has happened yet.",
      next: json.next,
    });

  const { log: soFar, messages, stop } = await follow(project, json.id);
  for (const event of soFar.events) progress(eventLine(event));
  if (isFinished((await ask(project, "spec", { id: json.id })).phase)) stop();
  for await (const message of messages) {
    if (message.kind === "event") progress(eventLine(message.event));
    if (message.kind === "status" && !message.status.working && isFinished(message.status.phase))
      stop();
  }
  const whole = await ask(project, "log", { id: json.id });
  return result({ json: whole, text: () => "", next: whole.next });
};

function eventLine(event: LoggedEvent): string {
  const local = new Date(Date.parse(event.at) - new Date(event.at).getTimezoneOffset() * 60_000);
  return `${paint.dim(local.toISOString().slice(0, 19).replace("T", " "))}  ${event.actor.padEnd(10)}  ${describeEvent(event)}`;
}
