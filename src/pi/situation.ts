import type { LoggedEvent } from "../../machines/events.js";
import { evolve } from "../../machines/evolve.js";
import { initialState, type WorkflowState } from "../../machines/state.js";
import type { Client } from "../client/client.js";
import type { SpecDetail } from "../protocol/status.js";

/** One spec as the daemon shows it, with what its log says. */
export interface Situation {
  spec: SpecDetail;
  events: LoggedEvent[];
  state: WorkflowState;
}

export async function readSituation(client: Client, id: string | undefined): Promise<Situation> {
  let spec = await client.call("spec", { id });
  for (;;) {
    const { events } = await client.call("log", { id: spec.id });
    // The two calls must tell of the same moment, and a run may end between them.
    const before = spec;
    spec = await client.call("spec", { id: spec.id });
    if (spec.phase === before.phase && spec.working === before.working)
      return { spec, events, state: events.reduce(evolve, initialState) };
  }
}

/** The same for as long as there is nothing new to tell. Runs that follow on are one stretch of work. */
export function markOf({ spec, events }: Situation): string {
  return spec.working
    ? `${spec.id} working ${events.findLast(({ actor }) => actor === "owner")?.seq}`
    : `${spec.id} ${spec.hold?.code ?? spec.phase} ${events.length}`;
}
