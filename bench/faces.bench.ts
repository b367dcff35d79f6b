import { spawn } from "node:child_process";
import { pathToFileURL } from "node:url";
import { test } from "vitest";
import { createProtocolConnection } from "vscode-languageserver/node";
import { call } from "../test/support/model.js";
import { inMaestroMode } from "../test/support/owner-pi.js";
import { median, NODE_START, report, timeInTurn } from "./measure.js";
import { openShop, shopOf, specText, words } from "./projects.js";

const ROUNDS = 21;

test("the editor", async () => {
  const shop = await openShop();
  const text = specText(150).padEnd(100_000, `${words(12)}\n`);
  await shop.draft(text);
  const [node] = await timeInTurn(shop, [NODE_START]);
  const child = spawn("maestro", ["lsp"], { cwd: shop.root, env: shop.env });
  const server = createProtocolConnection(child.stdout, child.stdin);
  server.listen();
  await server.sendRequest("initialize", { processId: null, rootUri: null, capabilities: {} });

  const uri = pathToFileURL(shop.path(shop.file("spec.md"))).href;
  await server.sendNotification("textDocument/didOpen", {
    textDocument: { uri, languageId: "markdown", version: 0, text },
  });
  const delays = [];
  for (let version = 1; version <= ROUNDS; version++) {
    const start = performance.now();
    await new Promise((resolve) => {
      server.onNotification(
        "textDocument/publishDiagnostics",
        (each) => each.version === version && resolve(),
      );
      void server.sendNotification("textDocument/didChange", {
        textDocument: { uri, version },
        contentChanges: [{ text: text + words(version) }],
      });
    });
    delays.push(performance.now() - start);
  }
  report("editor diagnostics on a 100 KB spec", median(delays) / node, "Node", 1);
});

test("a Pi tool call", async () => {
  const shop = await shopOf(100);
  const [node] = await timeInTurn(shop, [NODE_START]);
  const { pi } = await inMaestroMode(shop);
  await pi.talk(
    Array.from({ length: ROUNDS }, () => call("maestro_status", { id: shop.ids.at(-1) })),
  );
  const calls = pi.ofType("tool_execution_end").filter(({ isError }) => !isError);
  report(
    "maestro_status in Pi, 100 specs",
    median(calls.map(({ durationMs }) => durationMs)) / node,
    "Node",
    1,
  );
});
