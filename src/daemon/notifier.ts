import { spawn } from "node:child_process";
import which from "which";
import { oneLine } from "../documents/text.js";
import type { SpecStatus } from "../protocol/status.js";
import type { Engine } from "./engine.js";

const NOTIFY_TIMEOUT_MS = 30_000;

/** Each takes the title and the text as its last two arguments, so neither is ever code. */
const desktopNotifiers = [
  ["notify-send", "--app-name=Maestro", "--"],
  [
    "osascript",
    "-e",
    "on run argv",
    "-e",
    "display notification (item 2 of argv) with title (item 1 of argv)",
    "-e",
    "end run",
    "--",
  ],
];

/** Tells the owner when a spec that was moving comes to wait for them, is held or finishes. */
export function notifyOwner(engine: Engine): void {
  const { ledger } = engine;
  const moving = new Set<string>();
  ledger.on("message", (message) => {
    // An owner's own pause or abandonment is no news to them.
    if (message.kind === "event" && message.event.actor === "owner") moving.delete(message.specId);
    else if (message.kind === "event" || (message.kind === "status" && message.status.working))
      moving.add(message.specId);
    else if (message.kind === "status" && moving.delete(message.specId)) {
      notify(engine, message.status).catch((error: unknown) =>
        ledger.logger.warn({ err: error }, "could not notify"),
      );
    }
  });
}

async function notify(
  { workshop, ledger }: Engine,
  { id, title, phase, hold, next }: SpecStatus,
): Promise<void> {
  const { env } = workshop;
  const { notify: configured } = await workshop.config();
  const [program, ...args] =
    (configured ??
      desktopNotifiers.find(([name = ""]) =>
        which.sync(name, { nothrow: true, path: env.PATH }),
      )) ||
    [];
  if (!program) return;
  const text = oneLine(hold ? `Held (${hold.code}): ${hold.message}` : `${phase}. ${next}`);
  spawn(program, [...args, `Maestro: ${oneLine(title)}`, text], {
    cwd: ledger.view.project.root,
    env: { ...env, MAESTRO_SPEC: id, MAESTRO_PHASE: phase, MAESTRO_HOLD: hold?.code ?? "" },
    stdio: "ignore",
    timeout: NOTIFY_TIMEOUT_MS,
  }).on("error", (error) => ledger.logger.warn({ err: error }, "could not notify"));
}
