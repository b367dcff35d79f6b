import { chmodSync, existsSync, rmSync } from "node:fs";
import { destination, pino } from "pino";
import { version } from "../config/installation.js";
import { journalPath, type Project } from "../config/project.js";
import defer * as checkoutLock from "../proof/checkout-lock.js";
import { notedIds, specNotes } from "../store/notes.js";
import { Engine } from "./engine.js";
import { createHandlers } from "./handlers.js";
import { Ledger } from "./ledger.js";
import { notifyOwner } from "./notifier.js";
import { createServer } from "./server.js";
import { ProjectView } from "./view/project-view.js";

const LIFE_CHECK_MS = 2000;
/** The command that started the daemon goes first. Tending finds whatever is saved meanwhile. */
const SETTLING_MS = 100;

/** Resolves when the daemon serves. The caller holds the daemon's lock, and so owns the socket's path. */
export async function serve(project: Project): Promise<void> {
  // Standard output is the log file. Unless pino writes at once, `kill -9` loses its last lines.
  const logger = pino(
    { base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime },
    destination({ dest: 1, sync: true }).on("error", () => {}),
  );
  if (existsSync(journalPath(project))) await checkoutLock.restoreIfAbandoned(project);

  const ledger = new Ledger(new ProjectView(project), logger);
  const engine = new Engine(ledger);
  notifyOwner(engine);

  const exit = () => {
    logger.info("stopped");
    rmSync(project.socket, { force: true });
    process.exit(0);
  };
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"])
    process.once(signal, () => void engine.stop().finally(exit));
  // With its project or its state gone there is nothing to record; a run's guardian ends its processes.
  setInterval(() => {
    if (!existsSync(project.root) || !existsSync(project.stateDir)) process.exit(0);
  }, LIFE_CHECK_MS).unref();

  // A new daemon tries once more what the last one could not commit.
  const noted = notedIds(project);
  for (const notes of noted.map((id) => specNotes({ project, id })))
    if (notes.read().commitProblem) notes.update({ commitProblem: undefined });

  const { store } = ledger.view;
  const dormant = store.dormantIds();
  const due = new Set([...store.ids().filter((id) => !dormant.has(id)), ...noted]);

  const app = createServer(ledger, createHandlers(engine, exit));
  rmSync(project.socket, { force: true });
  // Queued before the first request can be, so that a handoff finds its run taken up again.
  const tended = engine.tend(due);
  await app.listen({ path: project.socket });
  chmodSync(project.socket, 0o600);
  await tended;
  logger.info({ version, root: project.root }, "serving");
  setTimeout(() => void settleIn(engine), SETTLING_MS);
}

/** What serving did not have to wait for. The imports would otherwise slow the first command. */
async function settleIn(engine: Engine): Promise<void> {
  const { Watcher } = await import("./watcher.js");
  await new Watcher(engine).start();
  await Promise.all([
    import("../../machines/events.js"),
    import("./owner-commands.js"),
    import("./agent-commands.js"),
    import("simple-git"),
  ]);
}
