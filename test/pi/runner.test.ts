import { expect, test } from "vitest";
import {
  call,
  handOff,
  installPi,
  onPi,
  say,
  scriptModels,
  textOf,
  writeAll,
} from "../support/model.js";
import { building, gate, Shop, testOf, WORK } from "../support/shop.js";

const done = handOff("builder", building().handoff);

async function approveOnPi(answers, config = { builder: onPi("builder") }, settings = {}) {
  const models = await scriptModels({ builder: answers });
  const shop = await Shop.open({ config });
  installPi(shop, models, settings);
  await shop.draft();
  await shop.maestro("approve");
  return { shop, requests: models.requests.builder };
}

const failedRun = (message) => ({
  phase: "ready-for-builder",
  hold: { code: "run-failed", message: expect.stringMatching(message) },
});

test.each([
  [
    401,
    "Incorrect API key provided",
    /rejected the credentials for mock\/builder.*Incorrect API key/,
  ],
  [429, "Slow down", /mock\/builder hit a rate limit/],
  [500, "Out of order", /request to mock\/builder failed.*Out of order/],
])("a %i from the provider is a hold that names the cause", async (status, message, cause) => {
  const { shop } = await approveOnPi([{ status, error: { message } }]);
  expect(await shop.wait()).toMatchObject(failedRun(cause));
  expect(shop.strays()).toEqual([]);
});

test("every role's model is matched exactly, before the first builder starts", async () => {
  const { shop, requests } = await approveOnPi([done], {
    builder: onPi("builder"),
    verifier: onPi("build"),
  });
  expect(await shop.wait()).toMatchObject(
    failedRun(/verifier's model mock\/build is unknown to Pi.*mock\/builder/),
  );
  expect(requests).toEqual([]);
  expect(shop.eventTypes()).not.toContain("run-started");
});

test("a missing Pi is a hold that says what to install", async () => {
  const shop = await Shop.ran({ config: { builder: {} } });
  expect(shop.rest).toMatchObject(failedRun(/Pi is not on the PATH. Install it/));
});

test("without credentials for the default model, Pi's own is used and named", async () => {
  const { shop } = await approveOnPi(
    [writeAll(WORK), done],
    { builder: { thinking: "low" } },
    { defaultProvider: "mock", defaultModel: "builder" },
  );
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect((await shop.cli("log")).stdout).toContain(
    "openai-codex/gpt-5.6-luna has no credentials, so the builder uses Pi's default model, mock/builder",
  );
});

test("a turn with no handoff is nudged once, and `run` goes on from the partial work", async () => {
  const { shop, requests } = await approveOnPi([
    writeAll(WORK),
    say("All done!\u2028Trust me."),
    say("Really."),
    done,
  ]);
  expect(await shop.wait()).toMatchObject(
    failedRun(/no handoff, even after a reminder. It said: Really\./),
  );
  expect(requests).toHaveLength(4);
  expect(textOf(requests[3])).toContain("No handoff is recorded");

  await shop.maestro("run");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(requests[4].messages).toHaveLength(2);
});

test("a claim that does not hold up goes back into the same conversation", async () => {
  const { shop, requests } = await approveOnPi([
    writeAll({ ...WORK, "test/tax.test.js": testOf("") }),
    done,
    writeAll(WORK),
    done,
  ]);
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(textOf(requests[3])).toMatch(/Brief for the builder[^]*did not hold up[^]*AC1: survived/);
});

test("after a daemon crash the run resumes from its saved conversation", async () => {
  const { shop, requests } = await approveOnPi([
    say("FIRST-THOUGHT"),
    writeAll(WORK),
    call("bash", { command: gate() }),
    done,
  ]);
  await shop.reached();
  shop.kill(await shop.daemonPid());
  await expect.poll(() => shop.processes()).toEqual([]);

  await shop.maestro("daemon", "start");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(textOf(requests.at(-1))).toMatch(/FIRST-THOUGHT[^]*You were interrupted/);
});
