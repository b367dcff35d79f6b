import { describe, expect, test } from "vitest";
import { installAgent, realAgent } from "../support/acp-agents.js";
import { handOff, installPi, onPi, say, scriptModels, textOf } from "../support/model.js";
import { BUILT, building, edit, gate, Shop, SOURCE, verifying, WORK } from "../support/shop.js";

const AGENTS = (process.env.MAESTRO_TEST_AGENTS ?? "opencode").split(" ");
const TOOL = "maestro_record_builder_handoff";

const WRITE_WORK = 'cp -R "$SANDBOX/work/." .';

/** The real agent builds with these answers from its model, and the real Pi verifies. */
async function approveOn(agent, answers, { withoutKey, ...settings } = {}) {
  const asked = [];
  // Agents also ask for titles and summaries, and offer no tools then.
  const builder = (request) => {
    if (!request.tools?.length) return say("Tax");
    const answer = answers[Math.min(asked.push(request), answers.length) - 1];
    return typeof answer === "function" ? answer(request) : answer;
  };
  const models = await scriptModels({
    builder: [builder],
    verifier: [handOff("verifier", verifying().handoff)],
    other: [say("Tax")],
  });
  const shop = await Shop.open({
    config: {
      builder: { agent, model: realAgent(agent).model, ...settings },
      verifier: onPi("verifier"),
    },
  });
  installPi(shop, models);
  await installAgent(shop, agent, models);
  if (withoutKey) delete shop.env[Object.keys(shop.env).find((name) => name.endsWith("_API_KEY"))];
  shop.at("../work").write(WORK);
  await shop.draft();
  await shop.maestro("approve");
  return { shop, asked, verifierAsked: models.requests.verifier };
}

const failedRun = (message) => ({
  phase: "ready-for-builder",
  hold: { code: "run-failed", message: expect.stringMatching(message) },
});

describe.each(AGENTS)("%s", (agent) => {
  const { shell, mcpTool, program } = realAgent(agent);
  const handingOff = (claim) => (request) => mcpTool(TOOL, building(claim).handoff, request);

  test("builds while Pi verifies", async () => {
    const { shop, asked, verifierAsked } = await approveOn(agent, [
      shell(WRITE_WORK),
      handingOff({ breakage: edit("no such text", "") }),
      handingOff({ probe: "true" }),
      say("Done."),
      handingOff(),
      say("Done."),
    ]);
    expect(await shop.wait()).toMatchObject({
      hold: null,
      phase: "candidate-ready",
      criteria: [{ id: "AC1", verdict: "proven" }],
    });
    expect(textOf(asked[0])).toMatch(/You implement it in this checkout[^]*Totals include tax/);
    expect(textOf(asked[2])).toContain("BREAKAGE_DOES_NOT_APPLY");
    expect(textOf(asked[4])).toMatch(/BREAKAGE_DOES_NOT_APPLY[^]*AC1: survived/);
    expect(verifierAsked).toHaveLength(1);
    expect(shop.events().filter(({ type }) => type === "run-started")).toMatchObject([
      { agent, model: expect.stringContaining("builder") },
      { agent: "pi", model: "mock/verifier" },
    ]);
    expect(shop.git("show", `HEAD:${SOURCE}`)).toBe(BUILT.trimEnd());
    expect([shop.git("status", "--porcelain"), shop.strays()]).toEqual(["", []]);
  });

  test("a wrong key is a hold that says how to sign in", async () => {
    const error = {
      message: "Incorrect API key provided",
      type: "authentication_error",
      code: "invalid_api_key",
    };
    const { shop } = await approveOn(agent, [{ status: 401, error }]);
    expect(await shop.wait()).toMatchObject(failedRun(`credentials of ${agent} .* Sign in with`));
    expect(shop.strays()).toEqual([]);
  });

  // opencode's key is not in a variable here, and Copilot asks its model without one.
  test.skipIf(["opencode", "copilot-cli"].includes(agent))(
    "a missing key is found before any run",
    async () => {
      const { shop, asked } = await approveOn(agent, [say("Hello.")], { withoutKey: true });
      expect(await shop.wait()).toMatchObject(failedRun(`credentials of ${agent} are missing`));
      expect([asked, shop.eventTypes().at(-1), shop.strays()]).toEqual([[], "spec-held", []]);
    },
  );

  test("a crash is a hold, and the work is kept", async () => {
    const { shop } = await approveOn(agent, [shell(`${WRITE_WORK}; ${gate("project/.gate")}`)]);
    await shop.reached("project/.gate");
    const [{ pid }] = shop.strays().filter(({ command }) => command.includes(`/bin/${program}`));
    shop.kill(pid);
    expect(await shop.wait()).toMatchObject(failedRun(`${agent} exited 137 before`));
    expect([shop.read(SOURCE), shop.strays()]).toEqual([BUILT, []]);
  });

  test("pause stops it in the middle of a command", async () => {
    const { shop } = await approveOn(agent, [shell(`${WRITE_WORK}; ${gate("project/.gate")}`)]);
    await shop.reached("project/.gate");
    expect(await shop.maestro("pause")).toMatchObject({ hold: { code: "paused" } });
    expect([shop.git("show", `HEAD:${SOURCE}`), shop.strays()]).toEqual([BUILT.trimEnd(), []]);
  });
});

test("a model that opencode does not know is a hold before any run", async () => {
  const { shop, asked } = await approveOn("opencode", [say("Hello.")], { model: "mock/build" });
  expect(await shop.wait()).toMatchObject(
    failedRun(/mock\/build is unknown to opencode.*mock\/builder, mock\/other/),
  );
  expect([asked, shop.strays()]).toEqual([[], []]);
});

// Both limits are a minute, so they pass together.
test("a hang in a turn, and one at the start, are holds that leave no process", async () => {
  const hanging = realAgent("opencode").shell(`${WRITE_WORK}; setsid sleep 600 & sleep 600`);
  const { shop } = await approveOn("opencode", [hanging], { timeoutMinutes: 1 });
  const silent = await Shop.drafted({ config: { builder: { agent: "hermes" } } });
  silent.write({ "../bin/hermes": "#!/bin/sh\necho 'Press Enter to update' >&2\nsleep 600\n" });
  await silent.maestro("approve");

  expect(await Promise.all([shop.wait(), silent.wait()])).toMatchObject([
    failedRun(/builder timed out after 1 minute/),
    failedRun(/hermes did not answer while it was starting.*Press Enter to update/),
  ]);
  expect([shop.read(SOURCE), shop.strays(), silent.strays()]).toEqual([BUILT, [], []]);
});
