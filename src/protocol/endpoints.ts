/**
 * Who may call an endpoint. A request that carries a run's token comes from inside that run, and
 * reaches only those for agents.
 */
export type Access = "reader" | "owner" | "agent";

/** The routes, apart from their zod contracts so that a client starts without loading zod. */
export const endpoints = {
  daemon: { method: "GET", path: "/v1/daemon", access: "reader" },
  stop: { method: "POST", path: "/v1/daemon/stop", access: "owner" },
  refresh: { method: "POST", path: "/v1/daemon/refresh", access: "owner" },
  specs: { method: "GET", path: "/v1/specs", access: "reader" },
  create: { method: "POST", path: "/v1/specs", access: "owner" },
  spec: { method: "GET", path: "/v1/specs/:id", access: "reader" },
  wait: { method: "GET", path: "/v1/specs/:id/wait", access: "reader" },
  log: { method: "GET", path: "/v1/specs/:id/log", access: "reader" },
  report: { method: "GET", path: "/v1/specs/:id/report", access: "reader" },
  approve: { method: "POST", path: "/v1/specs/:id/approve", access: "owner" },
  run: { method: "POST", path: "/v1/specs/:id/run", access: "owner" },
  decide: { method: "POST", path: "/v1/specs/:id/decide", access: "owner" },
  pause: { method: "POST", path: "/v1/specs/:id/pause", access: "owner" },
  reopen: { method: "POST", path: "/v1/specs/:id/reopen", access: "owner" },
  abandon: { method: "POST", path: "/v1/specs/:id/abandon", access: "owner" },
  repair: { method: "POST", path: "/v1/specs/:id/repair", access: "owner" },
  brief: { method: "GET", path: "/v1/specs/:id/brief", access: "agent" },
  handoff: { method: "POST", path: "/v1/specs/:id/handoff", access: "agent" },
} as const satisfies Record<string, { method: "GET" | "POST"; path: string; access: Access }>;

export type Operation = keyof typeof endpoints;

export const operations = Object.keys(endpoints) as Operation[];

export const EVENTS_PATH = "/v1/events";
export const OPENAPI_PATH = "/v1/openapi.json";

/** Stands for the id in a path where only one spec fits. */
export const ONLY_SPEC = "-";

/** The tool by which a model submits its role's handoff. */
export const handoffTool = (role: string): string => `maestro_record_${role}_handoff`;
