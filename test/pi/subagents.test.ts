import { join } from "node:path";
import { expect, test } from "vitest";
import { call, handOff, say, textOf, writeAll } from "../support/model.js";
import { inMaestroMode } from "../support/owner-pi.js";
import { REPOSITORY } from "../support/sandbox.js";
import { building, gate, Shop, verifying, WORK } from "../support/shop.js";

const SUBAGENTS = join(REPOSITORY, "node_modules/pi-subagents");
/** Reads what FleetView reads. */
const FLEET_READER = `
  import { listExternalRuns } from ${JSON.stringify(join(SUBAGENTS, "bundle/external-runs.js"))};
  export default (pi) => pi.registerCommand("fleet", {
    handler: (_, ctx) => ctx.ui.notify(JSON.stringify(listExternalRuns(ctx.sessionManager.getSessionFile()))),
  });`;

test("a subagent takes an external run, and the daemon's own run shows in the fleet", async () => {
  const shop = await Shop.approved({
    config: { builder: { agent: "external" } },
    script: { verifier: verifying({}, {}, { run: gate() }) },
  });
  shop.write({ "../home/.pi/agent/extensions/fleet.js": FLEET_READER });
  const child = [
    call("maestro_read_builder_brief", {}),
    call("bash", { command: "maestro abandon" }),
    writeAll(WORK),
    handOff("builder", building().handoff),
    say("Handed off."),
  ];
  const stray = [call("maestro_read_verifier_brief", {}), say("Nothing to do.")];
  const { pi, requests } = await inMaestroMode(shop, {
    models: { child, stray },
    packages: [REPOSITORY, SUBAGENTS],
  });
  const fleet = async () => (await pi.command("/fleet"), JSON.parse(pi.notices.at(-1)));
  const delegate = (agent, model) => call("subagent", { agent, task: "Take the run.", model });

  const [waiting, listed, , delegated] = await pi.talk([
    call("maestro_launch_builder", {}),
    call("subagent", { action: "list" }),
    delegate("maestro.verifier", "mock/stray"),
    delegate("maestro.builder", "mock/child"),
  ]);
  expect(waiting.text).toContain("start maestro.builder");
  for (const role of ["builder", "verifier", "simplifier"])
    expect(listed.text).toContain(`maestro.${role}`);
  expect(textOf(requests.stray.at(-1))).toContain("No run waits for an external verifier");
  expect(delegated).toMatchObject({ isError: false, text: expect.stringContaining("Handed off") });
  expect(textOf(requests.child.at(-1))).toMatch(/You are the builder[^]*AC1[^]*OWNER_ONLY/);

  await shop.reached();
  await expect
    .poll(fleet)
    .toMatchObject([{ label: "maestro.verifier V1: Totals include tax", state: "running" }]);
  shop.openGate();
  await expect.poll(() => pi.status).toContain("finished");
  expect(await fleet()).toEqual([]);
  expect(pi.faults).toEqual([]);
});
