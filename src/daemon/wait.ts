import { Refusal } from "../../machines/refusal.js";
import type { SpecDetail } from "../protocol/status.js";
import type { Engine } from "./engine.js";
import type { Queries } from "./view/queries.js";

/** Even `--timeout 0` gets one look at the spec. */
const SHORTEST_WAIT_MS = 200;

/** Answers once the spec no longer moves by itself, and its commits have been made or have failed. */
export function waitForRest(
  engine: Engine,
  queries: Queries,
  id: string,
  timeoutSeconds: number | undefined,
  gone: AbortSignal,
): Promise<SpecDetail> {
  const { ledger } = engine;
  let look: () => void;
  let timer: NodeJS.Timeout | undefined;

  return new Promise<SpecDetail>((resolve, reject) => {
    // In the mailbox, so that the look comes after any commit that is queued.
    look = () =>
      void ledger
        .serially(() => queries.spec({ id }))
        .then((detail) => detail.working || resolve(detail), reject);
    const giveUp = () =>
      reject(
        new Refusal(
          "TIMED_OUT",
          `${id} was still at work after ${timeoutSeconds} s.`,
          "It goes on. Wait again, or see `maestro status`.",
        ),
      );

    if (timeoutSeconds !== undefined)
      timer = setTimeout(giveUp, Math.max(timeoutSeconds * 1000, SHORTEST_WAIT_MS));
    gone.addEventListener("abort", giveUp);
    // A save that the watcher has not reported yet counts as made.
    ledger.on("tended", look);
    void engine.tend([id]);
  }).finally(() => {
    clearTimeout(timer);
    ledger.off("tended", look);
  });
}
