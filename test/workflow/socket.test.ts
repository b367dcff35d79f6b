import { expect, test } from "vitest";
import { eventSchema } from "../../machines/events.js";
import { errorCodes } from "../../machines/refusal.js";
import { contracts } from "../../src/protocol/contracts.js";
import { streamMessageSchema } from "../../src/protocol/status.js";
import { scriptedAgent, Shop, specWith } from "../support/shop.js";

const curl = async (shop, path, ...args) => {
  const { stdout } = await shop.exec([
    "curl",
    "--silent",
    "--unix-socket",
    shop.project.socket,
    "--write-out",
    "\n%{http_code}",
    `http://localhost${path}`,
    ...args,
  ]);
  const [body, status] = stdout.split("\n");
  return { status: Number(status), body: JSON.parse(body) };
};

test("a client runs a spec over the socket, and hears its events and activity", async () => {
  const shop = await Shop.open({
    config: {
      builder: { command: ["sh", "-c", `echo thinking; exec ${scriptedAgent.command.join(" ")}`] },
    },
  });
  await shop.maestro("daemon", "start");
  const { client } = shop;
  const stream = await client.events();
  const { id } = await client.call("create", { title: "Tax", text: specWith() });
  await expect(client.call("approve", { id, contractHash: "stale" })).rejects.toMatchObject({
    code: "CONTRACT_CHANGED",
  });
  await client.call("approve", { id });

  const heard = [];
  for await (const message of stream) {
    heard.push(streamMessageSchema.parse(message));
    if (message.status?.phase === "candidate-ready") break;
  }
  const { events } = contracts.log.output().parse(await client.call("log", { id }));
  expect(heard.filter(({ kind }) => kind === "event").map(({ event }) => event)).toEqual(events);
  expect(heard.filter(({ run }) => run === "B1").map(({ text }) => text)).toEqual([
    "thinking",
    "AC1 (builder) green: passed",
    "AC1 (builder) broken: exited 1",
    "AC1 (builder) restored: passed",
    "AC1 (builder) proven",
  ]);

  const detail = contracts.spec.output().parse(await client.call("wait", { id }));
  expect([(await curl(shop, `/v1/specs/${id}`)).body, await shop.status(id)]).toEqual([
    detail,
    detail,
  ]);
  expect((await curl(shop, "/v1/specs")).body).toEqual(await shop.maestro("status"));
});

test("an answer that names its run cannot land on a later round", async () => {
  const shop = await Shop.withFindings();
  const answers = ["F1", "F2"].map((id) => ({ id, choice: "fix-code" }));
  await expect(shop.client.call("decide", { run: "V0", answers })).rejects.toMatchObject({
    code: "WRONG_PHASE",
  });
  expect(await shop.client.call("decide", { run: "V1", answers })).toMatchObject({
    phase: "ready-for-builder",
  });
});

test("the OpenAPI document has every call, event type and error code", async () => {
  const shop = await Shop.drafted();
  const { body } = await curl(shop, "/v1/openapi.json");
  const operations = Object.values(body.paths).flatMap((path) =>
    Object.values(path).map(({ operationId }) => operationId),
  );
  const { Event, Error } = body.components.schemas;

  expect(operations.toSorted()).toEqual([...Object.keys(contracts), "events"].toSorted());
  expect(Event.oneOf.map(({ properties }) => properties.type.const)).toEqual(
    eventSchema.options.map(({ shape }) => shape.type.value),
  );
  expect(Error.properties.error.properties.code.anyOf.map((code) => code.const)).toEqual(
    Object.keys(errorCodes),
  );
});

test("a bad request gets a code and a hint", async () => {
  const shop = await Shop.drafted();
  shop.write({ "../big.json": JSON.stringify({ title: "x".repeat(5_000_000) }) });
  for (const [args, status, code] of [
    [["/v1/nothing"], 404, "NOT_FOUND"],
    [["/v1/specs/..%2F..%2Fetc"], 404, "NOT_FOUND"],
    [["/v1/specs", "--data", "{"], 400, "USAGE"],
    [["/v1/specs", "--data", '{"titel": "x"}'], 400, "USAGE"],
    [["/v1/specs", "--data", "@../big.json"], 413, "TOO_LARGE"],
    [["/v1/specs/-/reopen", "--request", "POST"], 409, "WRONG_PHASE"],
  ]) {
    expect(await curl(shop, ...args)).toMatchObject({
      status,
      body: { error: { code, hint: expect.stringMatching(/\w/) } },
    });
  }
});
