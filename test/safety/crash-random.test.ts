import * as fc from "fast-check";
import { expect, test } from "vitest";
import { crashableShop, expectRecovery, runIntoCrash } from "../support/crashes.js";

const KILLS = Number(process.env.MAESTRO_TEST_KILLS ?? 24);

// Two kills for each spec. A whole workflow has over 110 steps, so both fall inside it.
const moment = (max) =>
  fc.record({ nth: fc.integer({ min: 1, max }), afterMs: fc.integer({ min: 0, max: 40 }) });
const pairs = await fc.sample(fc.noBias(fc.tuple(moment(100), moment(4))), {
  seed: 2027,
  numRuns: KILLS / 2,
});

test.each(pairs)("killed at %j, and again at %j of its recovery", async (first, second) => {
  const shop = await crashableShop();
  const earlier = await runIntoCrash(shop, first);
  const { log } = await runIntoCrash(shop, second);
  expect([earlier.crashed, log.startsWith(earlier.log)]).toEqual([true, true]);
  await expectRecovery(shop, log);
});
