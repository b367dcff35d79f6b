import { spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { TextDocument } from "vscode-languageserver-textdocument";
import { createProtocolConnection } from "vscode-languageserver/node";
import { editorSetUp } from "../support/editors-page.js";
import { Shop, specWith } from "../support/shop.js";

const [ERROR, WARNING, INFORMATION] = [1, 2, 3];

/** An editor, as far as the protocol goes. Lines are counted from 1. */
async function editorOn(shop) {
  const child = spawn("maestro", ["lsp", "--stdio"], { cwd: shop.base, env: shop.env });
  const server = createProtocolConnection(child.stdout, child.stdin);
  const editor = { child, messages: [], refreshes: 0 };
  const published = new Map();
  server.onNotification("textDocument/publishDiagnostics", (each) => published.set(each.uri, each));
  server.onNotification("window/showMessage", ({ message }) => editor.messages.push(message));
  server.onRequest("workspace/codeLens/refresh", () => {
    editor.refreshes++;
  });
  server.listen();
  const capabilities = { workspace: { codeLens: { refreshSupport: true } } };
  await server.sendRequest("initialize", { processId: null, rootUri: null, capabilities });

  editor.open = async (file, text = shop.read(file)) => {
    const uri = pathToFileURL(shop.path(file)).href;
    let version = 1;
    const ask = (method, more) =>
      server.sendRequest(`textDocument/${method}`, { textDocument: { uri }, ...more });
    const at = (line) => ({ line: line - 1, character: 0 });
    const actions = (line) =>
      ask("codeAction", {
        range: { start: at(line), end: at(line) },
        context: { diagnostics: [] },
      });
    const buffer = {
      ask,
      text: () => text,
      lineOf: (part) => text.split("\n").findIndex((line) => line.includes(part)) + 1,
      save: () => shop.edit(file, () => text),
      type: (change) =>
        server.sendNotification("textDocument/didChange", {
          textDocument: { uri, version: ++version },
          contentChanges: [{ text: (text = change(text)) }],
        }),
      diagnostics: () =>
        published.get(uri)?.version === version &&
        published
          .get(uri)
          .diagnostics.map(({ range, severity, message }) => [
            range.start.line + 1,
            severity,
            message,
          ]),
      lenses: async () => (await ask("codeLens")).map(({ command }) => command.title),
      hover: async (line) => (await ask("hover", { position: at(line) })).contents.value,
      titles: async (line = 1) => (await actions(line)).map(({ title }) => title),
      async act(title, line = 1) {
        const { edit, command } = (await actions(line)).find((each) => each.title === title);
        if (command) return server.sendRequest("workspace/executeCommand", command);
        const document = TextDocument.create(uri, "markdown", version, text);
        return buffer.type(() => TextDocument.applyEdits(document, edit.changes[uri]));
      },
    };
    await server.sendNotification("textDocument/didOpen", {
      textDocument: { uri, languageId: "markdown", version, text },
    });
    return buffer;
  };
  return editor;
}

const saying = (part) => expect.stringContaining(part);

test("a spec is checked as it is typed, renumbered, approved once saved, and shows its verdict", async () => {
  const shop = await Shop.drafted({ folder: "my shöp" });
  const editor = await editorOn(shop);
  const misnumbered = `${specWith().replace("AC1", "AC3")}\n## Notes\n`.replaceAll("\n", "\r\n");
  const spec = await editor.open(shop.file("spec.md"), misnumbered);
  await expect.poll(spec.diagnostics).toEqual([[3, ERROR, saying("AC3 should be AC1")]]);

  await spec.act("Renumber the criteria");
  expect(spec.text()).toBe(misnumbered.replace("AC3", "AC1"));
  await expect.poll(spec.diagnostics).toEqual([]);
  expect(await spec.ask("documentSymbol")).toMatchObject([
    { name: "AC1: The total includes tax", range: { start: { line: 2 }, end: { line: 6 } } },
  ]);
  expect(await spec.lenses()).toEqual(["unproven"]);

  await spec.act("Approve the spec");
  expect(editor.messages).toEqual([saying("spec.md differs from the saved file")]);
  expect(shop.eventTypes()).toEqual(["spec-created"]);

  spec.save();
  await spec.act("Approve the spec");
  expect(editor.messages[1]).toMatch(/^Approved/);
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect([await spec.lenses(), await spec.titles()]).toEqual([["proven"], []]);
  expect(await spec.hover(3)).toMatch(/^AC1: proven\nbuilder: proven/);
  await expect.poll(() => editor.refreshes).toBeGreaterThan(0);

  await spec.type((text) => text.replace(/- \*\*Breakage.*/, ""));
  expect(await spec.lenses()).toEqual(["changed since approval"]);
  await expect.poll(spec.diagnostics).toEqual([[3, WARNING, saying("no Breakage")]]);

  editor.child.stdin.end();
  await once(editor.child, "exit");
});

test("findings are answered and submitted by code actions", async () => {
  const shop = await Shop.withFindings();
  const editor = await editorOn(shop);
  const file = await editor.open(shop.file("decisions/V1.md"));
  const [f1, f2] = [file.lineOf("## F1"), file.lineOf("## F2")];
  await expect.poll(file.diagnostics).toEqual([
    [f1, INFORMATION, saying("F1 has no box ticked")],
    [f2, INFORMATION, saying("F2 has no box ticked")],
  ]);
  expect(await file.titles(f2 + 2)).toEqual([
    "Answer F2 with fix-code",
    "Answer F2 with reject",
    "Answer F2 with revise-spec",
    "Submit the answers",
  ]);

  await file.act("Answer F1 with fix-code", f1);
  await file.act("Answer F1 with reject", f1);
  await file.act("Answer F2 with reject", f2);
  file.save();
  await file.act("Submit the answers");
  expect(editor.messages).toEqual([saying("F1 is rejected without a reason")]);

  await file.type((text) => text.replaceAll("Reason:", "Reason: Not in scope."));
  file.save();
  await file.act("Submit the answers");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(await file.titles(f1)).toEqual([]);
});

test("a refused save shows in its file, and other Markdown is left alone", async () => {
  const shop = await Shop.drafted({ spec: "# Tax\n\n### AC1: Empty\n" });
  const editor = await editorOn(shop);
  const approval = await editor.open(shop.file("decisions/A1.md"));
  await approval.type((text) => text.replace("[ ]", "[x]"));
  approval.save();
  await expect
    .poll(approval.diagnostics)
    .toEqual([[approval.lineOf("[x]"), ERROR, saying("spec.md:3: AC1 has no text")]]);

  shop.write({ "docs/001/spec.md": "# Another tool's\n" });
  for (const other of await Promise.all(
    ["README.md", "docs/001/spec.md"].map((each) => editor.open(each)),
  )) {
    await expect.poll(other.diagnostics).toEqual([]);
    expect(await other.ask("documentSymbol")).toBeNull();
  }

  const [{ problemMatcher }] = JSON.parse(editorSetUp("json")).tasks;
  const { stdout } = await shop.cli("check", shop.path(shop.file("spec.md")));
  expect(new RegExp(problemMatcher.pattern.regexp, "m").exec(stdout).slice(1)).toEqual([
    shop.file("spec.md"),
    "3",
    saying("AC1 has no text"),
  ]);
});
