import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { finding, Shop, specWith, verifying } from "../support/shop.js";

/** The SDK's own client, which starts the server outside the project as a desktop client would. */
async function assistantOf({ base, root, env }, more = {}) {
  const client = new Client({ name: "assistant", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: "maestro",
      args: ["mcp", root],
      cwd: base,
      env: { ...env, ...more },
    }),
  );
  onTestFinished(() => client.close());
  async function use(name, input = {}) {
    const { isError, content, structuredContent } = await client.callTool({
      name,
      arguments: input,
    });
    return isError ? content[0].text : structuredContent;
  }
  return { client, use };
}

test("an assistant drafts and follows a spec, and only the owner approves and decides", async () => {
  const shop = await Shop.open({ script: { verifier: verifying({}, { findings: [finding()] }) } });
  const { client, use } = await assistantOf(shop);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
    "create_spec",
    "read_spec",
    "rewrite_draft",
    "check_spec",
    "status",
    "open_decisions",
    "report",
  ]);

  const draft = await use("create_spec", { title: "Tax", text: specWith().replace("AC1", "AC2") });
  expect(draft.problems).toEqual([{ line: 3, message: expect.stringContaining("should be AC1") }]);

  shop.edit(draft.path, (text) => `${text}\nThe owner's note.\n`);
  expect(await use("rewrite_draft", { text: specWith(), revision: draft.revision })).toMatch(
    /^CONTRACT_CHANGED: .*has changed since you saw it/,
  );
  const { revision, text } = await use("read_spec");
  const mended = await use("rewrite_draft", { text: text.replace("AC2", "AC1"), revision });
  expect(mended).toMatchObject({ problems: [], criteria: [{ id: "AC1" }] });
  expect(shop.read(mended.former)).toBe(text);
  expect(mended.next).toContain(shop.path(`.specs/${draft.id}/decisions/A1.md`));
  expect(await use("open_decisions")).toMatchObject({
    decisions: [{ id: draft.id, file: mended.approvalFile, box: "Approve" }],
  });

  await shop.maestro("approve");
  await shop.wait(draft.id);
  expect(await use("rewrite_draft", { text: "# Gone", revision: mended.revision })).toMatch(
    /^WRONG_PHASE/,
  );
  expect(await use("open_decisions")).toMatchObject({
    decisions: [{ file: expect.stringMatching(/V1\.md$/), box: "Submit", findings: [finding()] }],
  });

  await shop.maestro("decide", "F1=reject:Rates come from a table");
  await shop.wait(draft.id);
  await shop.maestro("daemon", "stop");
  expect(await use("status", { id: "tax" })).toMatchObject({
    phase: "candidate-ready",
    criteria: [{ verdict: "proven" }],
  });
  expect((await use("report")).markdown).toContain("Rates come from a table");
  expect(await use("status")).toMatchObject({ daemon: { running: false } });
});

test("nothing is written in an untrusted checkout, or from inside a run", async () => {
  const sandbox = new Sandbox();
  const [stranger, agent] = await Promise.all([
    assistantOf(sandbox),
    assistantOf(sandbox, { MAESTRO_RUN_TOKEN: "token" }),
  ]);
  expect(await stranger.use("create_spec", { title: "Tax" })).toMatch(
    /^UNTRUSTED.*\n.*maestro init/,
  );
  expect(await agent.use("create_spec", { title: "Tax" })).toMatch(/^OWNER_ONLY/);
  expect(await stranger.use("check_spec", { id: "tax" })).toMatch(/^NOT_FOUND/);
  expect(sandbox.exists(".specs")).toBe(false);
  expect(await sandbox.cli("mcp")).toEqual({ code: 0, stdout: "", stderr: "" });
});
