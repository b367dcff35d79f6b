import type { LoggedEvent } from "../../../machines/events.js";
import { describeEvent } from "../../documents/story.js";
import { ask } from "../../daemon/view/ask.js";
import { result, type Handler } from "../command.js";
import { paint } from "../terminal.js";

export const log: Handler = async ({ project, args: [id] }) => {
  const json = await ask(project, "log", { id });
  return result({
    json,
    text: ({ events }) => events.map(eventLine).join("\n") || "Nothing has happened yet.",
    next: json.next,
  });
};

function eventLine(event: LoggedEvent): string {
  const local = new Date(Date.parse(event.at) - new Date(event.at).getTimezoneOffset() * 60_000);
  return `${paint.dim(local.toISOString().slice(0, 19).replace("T", " "))}  ${event.actor.padEnd(10)}  ${describeEvent(event)}`;
}
