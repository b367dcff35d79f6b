import { expect, test } from "vitest";
import { call } from "../support/model.js";
import { inMaestroMode, until } from "../support/owner-pi.js";
import { escalating, gate, Shop } from "../support/shop.js";

const follow = call("maestro_launch_builder", {});
const WORKING = /working · builder-running/;
const WAITING = /waiting for you · escalation-decision/;

/** The model is following a builder that escalates once the gate opens. */
async function duringBuild() {
  const shop = await Shop.drafted({ script: { builder: escalating({ run: gate() }) } });
  const { pi, moves, ...owner } = await inMaestroMode(shop);
  moves.push(call("maestro_mark_spec_ready", {}), follow);
  await pi.command("Build it.", "Approve");
  await shop.reached();
  await until(() => pi.ofType("tool_execution_start").length === 2);
  const news = [`${shop.id}: drafting-spec, waiting for the owner`];
  const escalated = [...news, `${shop.id}: escalation-decision, waiting for the owner`];
  return { shop, pi, news, escalated, ...owner };
}

test("work goes on when Pi quits, and is told once when it opens again", async () => {
  const { shop, pi, start, requests, news, escalated } = await duringBuild();
  expect(await pi.quit()).toBe(0);

  const second = start("--continue");
  await expect.poll(() => second.status).toMatch(WORKING);
  expect(await second.news()).toEqual(news);
  expect(await second.quit()).toBe(0);

  shop.openGate();
  await shop.wait();
  await shop.maestro("daemon", "stop");
  const asked = requests.assistant.length;
  const third = start("--continue");
  await expect.poll(() => third.news()).toEqual(escalated);
  expect(third.status).toMatch(WAITING);
  expect(requests.assistant).toHaveLength(asked);

  await third.command("/again");
  const [{ text }] = await third.talk([call("maestro_status", {})]);
  expect(text).toContain("Round the tax?");
  expect(await third.news()).toEqual(escalated);
  expect(shop.turns("builder")).toHaveLength(1);
  expect([pi, second, third].flatMap(({ faults }) => faults)).toEqual([]);
});

test("after a reload and a resume, the end of the run is told once", async () => {
  const { shop, pi, escalated } = await duringBuild();
  await pi.call("steer", { message: "How is it going?" });
  await until(() => pi.turns === 1);
  expect(pi.results.at(-1).text).toContain("Stopped following. The run goes on.");

  await pi.command("/again");
  expect(pi.status).toMatch(WORKING);
  const { sessionFile } = await pi.call("get_state");
  await pi.call("new_session");
  expect(pi.status).toBeUndefined();
  await pi.call("switch_session", { sessionPath: sessionFile });
  expect(pi.status).toMatch(WORKING);

  shop.openGate();
  await until(() => pi.turns === 2);
  expect(pi.status).toMatch(WAITING);
  await pi.command("/again");
  await pi.talk();
  expect(await pi.news()).toEqual(escalated);
  expect(pi.faults).toEqual([]);
});

test("a tool follows its run across a stop and a crash of the daemon", async () => {
  const { shop, pi, news } = await duringBuild();
  await shop.maestro("daemon", "stop");
  await expect.poll(() => pi.status).toBe("Maestro · the daemon is stopped");
  await shop.maestro("daemon", "start");
  await expect.poll(() => pi.status).toMatch(WORKING);
  await until(() => shop.turns("builder").length === 2);

  // Nobody but Pi is there to start the next one.
  shop.kill(await shop.daemonPid());
  await until(() => shop.turns("builder").length === 3);
  shop.openGate();
  await until(() => pi.turns === 1);
  expect(pi.results.at(-1).text).toContain("Round the tax?");

  await shop.maestro("daemon", "stop");
  await expect.poll(() => pi.status).toContain("stopped");
  await shop.maestro("daemon", "start");
  await expect.poll(() => pi.status).toMatch(WAITING);
  await pi.talk();
  expect(await pi.news()).toEqual(news);
  expect(pi.faults).toEqual([]);
});
