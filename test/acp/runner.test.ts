import { join } from "node:path";
import { expect, test } from "vitest";
import { REPOSITORY, Sandbox } from "../support/sandbox.js";
import { building, gate, Shop, WORK } from "../support/shop.js";

const STAND_IN = `#!/bin/sh\nexec node "${join(REPOSITORY, "test/support/scripted-acp-agent.js")}" "$@"\n`;
const BUILD = { run: 'cp -R "$SANDBOX/work/." .', handoff: building().handoff };

/** A draft whose builder is the stand-in, under the name of `agent`'s program. */
async function draftOn(script, { program = "hermes", ...builder } = {}) {
  const shop = await Shop.drafted({ config: { builder: { agent: "hermes", ...builder } } });
  shop.write({ [`../bin/${program}`]: STAND_IN, "../acp.json": JSON.stringify(script) });
  shop.at("../work").write(WORK);
  shop.told = (field) =>
    (shop.exists("../acp.jsonl") ? shop.read("../acp.jsonl") : "")
      .split("\n")
      .flatMap((line) =>
        line ? [JSON.parse(line)[field] ?? []].flat(field === "argv" ? 0 : 1) : [],
      );
  return shop;
}

const failedRun = (message) => ({
  phase: "ready-for-builder",
  hold: { code: "run-failed", message: expect.stringMatching(message) },
});

const select = (category, ...values) => ({
  type: "select",
  id: `${category}-id`,
  name: category,
  category,
  currentValue: values[0],
  options: [
    { group: "all", name: "All", options: values.map((value) => ({ value, name: value })) },
  ],
});

const says = (text) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const costs = (amount) => ({
  sessionUpdate: "usage_update",
  used: 5,
  size: 100,
  cost: { amount, currency: "USD" },
});
const spends = (totalTokens) => ({ usage: { totalTokens, inputTokens: 0, outputTokens: 0 } });

test("a run sets mode, model and thinking, permits once, and reports activity and usage", async () => {
  const session = {
    modes: { currentModeId: "auto", availableModes: [{ id: "default", name: "Manual" }] },
    configOptions: [select("model", "small", "large"), select("thought_level", "low", "high")],
  };
  const first = {
    updates: [
      { sessionUpdate: "tool_call", toolCallId: "1", title: "Read total.js" },
      says("The key is hunter"),
      says("2hunter2."),
      costs(0.25),
    ],
    permissions: [
      ["reject_once", "allow_always", "allow_once"],
      ["allow_always", "reject_once"],
    ],
    handoff: { status: "done" },
    response: spends(1000),
  };
  const shop = await draftOn(
    { session, turns: [first, { ...BUILD, updates: [costs(0.75)], response: spends(500) }] },
    { agent: "claude-code", program: "claude-agent-acp", model: "large", thinking: "max" },
  );
  const [messages, activity] = [await shop.client.events(), []];
  void (async () => {
    for await (const { source, text } of messages) if (source === "agent") activity.push(text);
  })();
  await shop.maestro("approve", {
    env: {
      SHOP_API_KEY: "hunter2hunter2",
      https_proxy: "http://proxy.invalid",
      NO_PROXY: ".local",
    },
  });

  expect(await shop.wait()).toMatchObject({
    phase: "candidate-ready",
    spent: { tokens: 1500, cost: 0.75 },
  });
  expect(shop.told("set").slice(-3)).toEqual(["default", "large", "high"]);
  expect(shop.events().find(({ type }) => type === "run-started")).toMatchObject({
    agent: "claude-code",
    model: "large",
    notices: ["Thinking is high, since it offers no level max for this model"],
  });
  expect(shop.told("outcome").map(({ optionId }) => optionId)).toEqual([
    "allow_once-id",
    "reject_once-id",
  ]);
  expect(shop.told("env")[0]).toMatchObject({ no_proxy: ".local,127.0.0.1" });
  expect(activity).toEqual(["Read total.js", "The key is [masked SHOP_API_KEY]."]);
  expect(shop.told("tools")[0]).toMatchObject({
    name: "maestro_record_builder_handoff",
    inputSchema: { required: ["status", "summary"] },
  });
  expect(shop.told("answer")[0]).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/^INVALID_HANDOFF: [^]*summary/) }],
  });
  expect(shop.told("prompt")[1]).toMatch(
    /^No handoff is recorded[^]*maestro_record_builder_handoff/,
  );
  expect(shop.strays()).toEqual([]);
});

test("the handoff tool answers only its run's token, and only until a pause cancels the run", async () => {
  const turn = { run: 'touch "$SANDBOX/gate.reached"', untilCancelled: true, response: spends(42) };
  const shop = await draftOn({ turns: [turn] });
  await shop.maestro("approve");
  await shop.reached();

  const [{ url, headers }] = shop.told("server");
  const list = (authorization) =>
    fetch(url, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...(authorization && { authorization }),
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
    });
  const token = headers[0].value;
  const answers = await Promise.all([undefined, token.replace(/.$/, "x"), token].map(list));
  expect([new URL(url).hostname, ...answers.map(({ status }) => status)]).toEqual([
    "127.0.0.1",
    401,
    401,
    200,
  ]);

  expect(await shop.maestro("pause")).toMatchObject({ spent: { tokens: 42 } });
  expect([shop.told("cancelled"), shop.strays()]).toEqual([[true], []]);
  await expect(list(token)).rejects.toThrow("fetch failed");
});

test("each way for a turn to fail is a hold that names it, and leaves no process", async () => {
  const noHandoff = { updates: [says("Out of room.")], response: { stopReason: "max_tokens" } };
  const failures = [
    [[{ run: "setsid sleep 600 >/dev/null 2>&1 & echo boom >&2", exit: 3 }], /exited 3 .*boom/],
    [[{ error: { code: -32603, message: "401 bad key" } }], /credentials of hermes.*401 bad key/],
    [[{ updates: [says("Error: Authentication failed (HTTP 401).")] }], /credentials of hermes/],
    [[{ error: { code: -32603, message: "429 Too Many Requests" } }], /hit a rate limit/],
    [[noHandoff, noHandoff], /token limit with no handoff, even after a reminder.*Out of room/],
  ];
  const shop = await draftOn({ turns: failures.flatMap(([turns]) => turns) });
  for (const [index, [, cause]] of failures.entries()) {
    await shop.client.call(index === 0 ? "approve" : "run", {});
    expect(await shop.client.call("wait", {})).toMatchObject(failedRun(cause));
    expect(shop.strays()).toEqual([]);
  }
});

test("what would stop a run is found before it starts", async () => {
  const shop = await draftOn({}, { model: "larg" });
  const obstacles = [
    [{ needsLogin: true }, /credentials of hermes are missing.*Sign in with/],
    [{ auth: "unauthenticated" }, /credentials of hermes are missing/],
    [{ protocolVersion: 7 }, /speaks version 7/],
    [{}, /offers no choice of model. Remove builder.model/],
    [{ session: { configOptions: [select("model", "large")] } }, /larg is unknown.*one of large/],
    [null, /needs the program `hermes`, which is not on the PATH. Install it/],
  ];
  for (const [index, [script, cause]] of obstacles.entries()) {
    shop.write(script ? { "../acp.json": JSON.stringify(script) } : { "../bin/hermes": null });
    await shop.client.call(index === 0 ? "approve" : "run", {});
    expect(await shop.client.call("wait", {})).toMatchObject(failedRun(cause));
    expect(shop.strays()).toEqual([]);
  }
  expect(shop.eventTypes()).not.toContain("run-started");
  expect((await shop.cli("doctor")).stdout).toMatch(/problem +builder +.*`hermes`/);
});

test("after a daemon crash a new agent takes over, by the command if it has no MCP", async () => {
  const shop = await draftOn(
    {
      http: false,
      turns: [{ response: spends(10) }, { run: gate() }, { ...BUILD, response: spends(5) }],
    },
    { agent: "gemini", program: "gemini", model: "pro" },
  );
  await shop.maestro("approve");
  await shop.reached();
  shop.kill(await shop.daemonPid());
  await expect.poll(() => shop.processes()).toEqual([]);

  await shop.maestro("daemon", "start");
  expect(await shop.wait()).toMatchObject({ phase: "candidate-ready", spent: { tokens: 15 } });
  expect(shop.told("prompt").at(-1)).toMatch(/was interrupted[^]*Totals[^]*Finish by piping/);
  expect(shop.told("argv")[0]).toEqual(["--acp", "-m", "pro"]);
  expect(shop.told("env")[0]).toMatchObject({ GEMINI_CLI_TRUST_WORKSPACE: "true" });
});

test("init proposes an installed agent by its name in the config", async () => {
  const sandbox = new Sandbox();
  sandbox.write({ "../bin/codex-acp": STAND_IN });
  await sandbox.maestro("init", "--yes");
  expect(sandbox.read("maestro.config.ts")).toContain('builder: { agent: "codex" }');
});
