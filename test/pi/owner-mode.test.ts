import { expect, test } from "vitest";
import { call, onPi, textOf } from "../support/model.js";
import { equipOwner } from "../support/owner-pi.js";
import { Sandbox } from "../support/sandbox.js";
import { Shop } from "../support/shop.js";

const maestroIn = (request) => ({
  tools: request.tools
    .map((tool) => tool.function.name)
    .filter((name) => name.startsWith("maestro")),
  isInstructed: textOf(request).includes("You are Maestro"),
});
const isServed = async (sandbox) => (await sandbox.maestro("daemon", "status")).running;

test("the tools, the instructions and the guard hold only while the mode is on", async () => {
  const shop = await Shop.open();
  const { start, requests } = await equipOwner(shop);
  const pi = start();
  await pi.talk();
  expect(maestroIn(requests.assistant.at(-1))).toEqual({ tools: [], isInstructed: false });
  expect(await isServed(shop)).toBe(false);

  await pi.command("/maestro");
  await pi.talk();
  expect(await isServed(shop)).toBe(true);
  expect(maestroIn(requests.assistant.at(-1))).toEqual({
    tools: [
      "maestro_create_spec",
      "maestro_mark_spec_ready",
      "maestro_launch_builder",
      "maestro_launch_verifier",
      "maestro_run_simplifier",
      "maestro_resolve_escalations",
      "maestro_resolve_findings",
      "maestro_status",
    ],
    isInstructed: true,
  });

  await pi.command("/maestro");
  expect(pi.status).toBeUndefined();
  expect(shop.git("status", "--porcelain", "--ignored")).toBe("");
  await pi.talk([call("write", { path: "README.md", content: "Mine" })]);
  expect(maestroIn(requests.assistant.at(-1))).toEqual({ tools: [], isInstructed: false });
  expect(shop.read("README.md")).toBe("Mine");
  expect(pi.faults).toEqual([]);
});

test("a failed check leaves the mode off, and names the item and the mend", async () => {
  const shop = await Shop.open();
  const pi = (await equipOwner(shop)).start();

  shop.configure({ verifier: onPi("assist") });
  await pi.command("/maestro", "Not now");
  expect(pi.dialogs[0]).toMatchObject({
    title: expect.stringMatching(/maestro.config.ts has changed[^]*mock\/assist/),
    options: ["Not now", "Trust it"],
  });
  expect(pi.notices.at(-1)).toMatch(/stays off.\ntrust: .*trust it when asked/);

  await pi.command("/maestro", "Trust it");
  expect(pi.notices.at(-1)).toMatch(/stays off.\nverifier: .*mock\/assist is unknown.*\/login/);

  shop.configure({ cheks: [] });
  await pi.command("/maestro", "Trust it");
  expect(pi.notices.at(-1)).toMatch(/stays off.\nconfig: .*cheks.*Mend maestro.config.ts/);
  expect(pi.status).toBeUndefined();
  expect(await isServed(shop)).toBe(false);
});

test("with no config, the person picks each role's model and thinking level", async () => {
  const project = new Sandbox();
  const pi = (await equipOwner(project, { models: { other: [] } })).start();

  await pi.command("/maestro", "Trust it", "Choose", "mock/other", null);
  expect(pi.notices.at(-1)).toContain("nothing was written");
  expect(project.git("status", "--porcelain")).toBe("");

  const picks = ["other", "high", "assistant", "medium", "other", "off"];
  await pi.command("/maestro", "Choose", ...picks, "make test");
  expect(JSON.parse(project.read(".pi/maestro.json"))).toEqual({
    version: "1.0.0",
    builder: { model: "mock/other", thinking: "high" },
    verifier: { model: "mock/assistant", thinking: "medium" },
    simplifier: { model: "mock/other", thinking: "off" },
    checks: ["make test"],
  });
  expect(pi.status).toBe("Maestro · no spec yet");
});
