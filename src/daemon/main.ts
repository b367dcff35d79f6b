// The daemon's process. A client starts it, and hears over IPC when it serves or why it cannot.
import { join } from "node:path";
import { Refusal } from "../../machines/refusal.js";
import type { Project } from "../config/project.js";
import { acquireLock } from "../process/lock.js";

const project: Project = JSON.parse(process.argv[2] ?? "");

/** The client may be gone by now, and that is no reason to stop. */
const tell = (message: object) =>
  new Promise((resolve) => (process.connected ? process.send?.(message, resolve) : resolve(null)));

// Taken before anything heavy is loaded, so that the losers of a race are gone at once.
if (!acquireLock(join(project.stateDir, "daemon.lock"))) process.exit(0);

import("./serve.js")
  .then(({ serve }) => serve(project))
  .then(
    () => tell({}),
    (error: unknown) => {
      console.error(error);
      void tell({ error: Refusal.from(error).toJSON() }).then(() => process.exit(1));
    },
  );
