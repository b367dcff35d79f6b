import { isFinished } from "../../../machines/phases.js";
import { ask } from "../../daemon/view/ask.js";
import { result, type Handler } from "../command.js";
import { follow } from "../follow.js";
import { detailText } from "../status-text.js";
import { harmless } from "../terminal.js";
import { WatchView } from "../watch-view.js";

const FRAME_MS = 50;

/** At a terminal it stays until the spec is finished. Piped, it prints lines until the spec rests. */
export const watch: Handler = async ({ project, args: [part], interactive, progress }) => {
  const { id } = await ask(project, "spec", { id: part });
  const { log, messages, stop } = await follow(project, id);
  const view = new WatchView();
  let spec = await ask(project, "spec", { id });
  for (const event of log.events)
    view.hear({ kind: "event", specId: id, phase: spec.phase, event });

  const isOver = () => !spec.working && (!interactive || isFinished(spec.phase));
  const close = interactive
    ? openScreen((rows, columns) => view.draw(harmless(spec), rows, columns))
    : undefined;
  try {
    if (isOver()) stop();
    for await (const message of messages) {
      const line = view.hear(message);
      if (line && !interactive) progress(line);
      if (message.kind === "status")
        spec =
          message.status.phase === spec.phase
            ? { ...spec, ...message.status }
            : await ask(project, "spec", { id });
      if (message.kind === "status" && !message.status.working && isOver()) break;
    }
  } finally {
    stop();
    close?.();
  }
  spec = await ask(project, "spec", { id });
  return result({ json: spec, text: detailText, next: spec.next });
};

/** Draws on the alternate screen, without wrapping or a cursor, until its result is called. */
function openScreen(frame: (rows: number, columns: number) => string[]): () => void {
  const { stdout } = process;
  let shown = "";
  const draw = () => {
    const text = frame(stdout.rows, stdout.columns)
      .slice(0, stdout.rows)
      .map((line) => `\x1b[2K${line}`)
      .join("\n");
    if (text !== shown) stdout.write(`\x1b[H${text}\x1b[J`);
    shown = text;
  };
  const close = () => {
    clearInterval(timer);
    stdout.write("\x1b[?7h\x1b[?25h\x1b[?1049l");
  };
  stdout.write("\x1b[?1049h\x1b[?25l\x1b[?7l");
  const timer = setInterval(draw, FRAME_MS);
  return close;
}
