import { setTimeout as sleep } from "node:timers/promises";
import { version } from "../config/installation.js";
import type { OutputOf, RequestOf } from "../protocol/contracts.js";
import type { Operation } from "../protocol/endpoints.js";
import defer * as agents from "./agent-commands.js";
import type { Engine } from "./engine.js";
import defer * as owners from "./owner-commands.js";
import { Queries } from "./view/queries.js";
import { waitForRest } from "./wait.js";

/** A status is freshest after tending, but must not hang behind a slow commit. */
const STATUS_PATIENCE_MS = 250;

export interface Caller {
  token: string | undefined;
  /** Aborts once the answer is sent, or the caller has hung up. */
  gone: AbortSignal;
}

export type Handlers = {
  [Name in Operation]: (
    request: RequestOf<Name>,
    caller: Caller,
  ) => OutputOf<Name> | Promise<OutputOf<Name>>;
};

export function createHandlers(engine: Engine, exit: () => void): Handlers {
  const { view } = engine.ledger;
  const owner = () => new owners.OwnerCommands(engine);
  const queries = new Queries(view, engine);
  const fresh = () => (view.refresh(), queries);

  return {
    daemon: () => ({
      running: true,
      pid: engine.pid,
      socket: view.project.socket,
      version,
      root: view.project.root,
      busy: !!engine.task,
    }),
    async stop(_, { gone }) {
      const answered = new Promise((resolve) => gone.addEventListener("abort", resolve));
      await engine.stop();
      void answered.then(exit);
      return { pid: engine.pid };
    },
    refresh: () => engine.tend().then(() => ({})),

    specs: (request) => fresh().specs(request),
    async spec(request) {
      const { id } = fresh().current(request);
      await Promise.race([engine.tend([id]), sleep(STATUS_PATIENCE_MS)]);
      return queries.spec({ id });
    },
    wait: (request, { gone }) =>
      waitForRest(engine, queries, fresh().current(request).id, request.timeoutSeconds, gone),
    log: (request) => fresh().log(request),
    report: (request) => fresh().report(request),

    create: (request) => owner().create(request),
    approve: (request) => owner().approve(request),
    run: (request) => owner().run(request),
    decide: (request) => owner().decide(request),
    reopen: (request) => owner().reopen(request),
    repair: (request) => owner().repair(request),
    pause: ({ id }) => owner().halt("pause", id),
    abandon: ({ id }) => owner().halt("abandon", id),

    brief: async ({ id }, { token }) => queries.brief(await agents.specOfCaller(engine, id, token)),
    handoff: (request, { token }) => agents.submitHandoff(engine, request, token),
  };
}
