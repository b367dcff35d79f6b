import { join } from "node:path";
import { expect } from "vitest";
import { BUILT, FILES, Shop, SOURCE } from "./shop.js";

const TIDY = `// With tax.\n${BUILT}`;

/** A drafted spec whose three roles all change something, and whose next daemon lists its steps. */
export async function crashableShop(options = {}) {
  const simplifier = { write: { [SOURCE]: TIDY }, handoff: { summary: "A comment." } };
  const shop = await Shop.drafted({
    config: { simplifier: {} },
    script: { simplifier },
    ...options,
  });
  await shop.maestro("daemon", "stop");
  return shop;
}

export const withCrashPoints = {
  env: { NODE_OPTIONS: `--require ${join(import.meta.dirname, "crash-point.cjs")}` },
};

/** Takes the spec on until its daemon dies at `crash`, and checks what is left before any restart. */
export async function runIntoCrash(shop, crash) {
  shop.write({ "../crash.json": JSON.stringify(crash) });
  await shop.cli("daemon", "start", withCrashPoints);
  const approval = shop.eventTypes().includes("spec-approved")
    ? { code: 0 }
    : await shop.cli("approve");
  const waited = await shop.cli("wait", "--timeout", "80");
  if (waited.code === 0 && shop.processes().length > 0) await shop.cli("daemon", "stop");

  await expect.poll(() => shop.processes()).toEqual([]);
  expect([FILES[SOURCE], BUILT, TIDY, ""]).toContain(shop.read(SOURCE));
  const types = shop.eventTypes();
  const acknowledgedHandoffs = shop.commands().filter(({ code }) => code === 0).length;
  expect(types.filter((type) => type === "handoff-submitted").length).toBeGreaterThanOrEqual(
    acknowledgedHandoffs,
  );
  expect(approval.code !== 0 || types.includes("spec-approved")).toBe(true);
  return {
    log: shop.read(shop.file("events.jsonl")),
    crashed: shop.read("../steps").endsWith("killed\n"),
  };
}

/** The next daemon finishes the spec by itself, on top of every event from before. */
export async function expectRecovery(shop, log) {
  await shop.maestro("daemon", "start");
  if (!shop.eventTypes().includes("spec-approved")) await shop.maestro("approve");
  expect(await shop.wait()).toMatchObject({
    phase: "candidate-ready",
    hold: null,
    warnings: [],
    criteria: [{ verdict: "proven" }],
  });

  expect(shop.read(shop.file("events.jsonl")).slice(0, log.length)).toBe(log);
  const run = ["run-started", "handoff-submitted"];
  expect(shop.eventTypes().filter((type) => type !== "run-resumed")).toEqual(
    [
      "spec-created",
      "spec-approved",
      run,
      "build-completed",
      run,
      "verification-completed",
      run,
      "simplification-completed",
    ].flat(),
  );
  expect([
    shop.git("show", `HEAD:${SOURCE}`),
    shop.git("status", "--porcelain"),
    shop.strays(),
  ]).toEqual([TIDY.trimEnd(), "", []]);
}
