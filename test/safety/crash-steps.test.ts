import { expect, test } from "vitest";
import {
  crashableShop,
  expectRecovery,
  runIntoCrash,
  withCrashPoints,
} from "../support/crashes.js";

/** The steps of one undisturbed workflow, each with its count so far. */
async function recordSteps() {
  const shop = await crashableShop({ finished() {} });
  try {
    await shop.maestro("approve", withCrashPoints);
    await shop.wait();
    const steps = shop.read("../steps").trim().split("\n");
    return steps.map((step, index) => ({
      step,
      nth: steps.slice(0, index + 1).filter((each) => each === step).length,
    }));
  } finally {
    shop.dispose();
  }
}

const steps = await recordSteps();
const at = (name) => steps.findIndex(({ step }) => step === name);

// All steps of the first write and of the first proof, and the first of every other kind.
const chosen = steps.filter(
  ({ nth }, index) =>
    nth === 1 ||
    index < at("git commit") ||
    (index >= at("start probe") && index <= at("remove journal.json") + 2),
);

test("the steps cover the write path and a proof", () => {
  const expected = [
    "write events.jsonl",
    "sync events.jsonl",
    "publish workflow.json",
    "git commit",
    "publish journal.json",
    "write total.js",
    "remove journal.json",
  ];
  expect(chosen.map(({ step }) => step)).toEqual(expect.arrayContaining(expected));
});

test.each(chosen)("killed before $step ($nth)", async (crash) => {
  const shop = await crashableShop();
  const { log, crashed } = await runIntoCrash(shop, crash);
  expect(crashed).toBe(true);
  await expectRecovery(shop, log);
});
