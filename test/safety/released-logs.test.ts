import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventSchema } from "../../machines/events.js";
import { REPOSITORY } from "../support/sandbox.js";
import { Shop } from "../support/shop.js";

// Each folder there was written by a released Maestro, and is never edited. A new format adds one.
const FIXTURES = join(REPOSITORY, "test/fixtures/logs");

test("every released log replays to the state that its release recorded", async () => {
  const shop = await Shop.open();
  cpSync(FIXTURES, shop.path(".specs"), { recursive: true });
  const ids = readdirSync(FIXTURES);
  const workflows = () => ids.map((id) => JSON.parse(shop.read(`.specs/${id}/workflow.json`)));
  const released = workflows();
  shop.sh("rm .specs/*/workflow.json");

  await shop.maestro("daemon", "start");
  expect(workflows()).toMatchObject(released);
  const logs = await Promise.all(ids.map((id) => shop.maestro("log", id)));
  const types = new Set(logs.flatMap(({ events }) => events.map(({ type }) => type)));
  expect(types).toEqual(new Set(eventSchema.options.map(({ shape }) => shape.type.value)));
});
