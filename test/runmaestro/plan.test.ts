import { readdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { specWith } from "../support/shop.js";
import { Bridge } from "./bridge.js";

const FOLDER = ".maestro/playbooks/cafe-menu";
const graph = (...ids) =>
  JSON.stringify({
    task: "Café menu",
    order: ids,
    parallelBatches: ids.map((id) => [id]),
    nodes: ids.map((id) => ({ id, kind: "agent" })),
  });
const plan = (project, ...args) => project.bridge("plan", "--graph", "graph.json", ...args);

test("a new plan replaces the old one, but ticked tasks only by force, and nothing is lost", async () => {
  const project = new Bridge({ files: { "graph.json": `\ufeff${graph("a", "b")}\r\n` } });
  expect((await project.cli("runmaestro", "plan", "--graph", "graph.json")).stdout)
    .toMatchInlineSnapshot(`
    "Wrote 2 documents:
      .maestro/playbooks/cafe-menu/01-a.md  1 task
      .maestro/playbooks/cafe-menu/02-b.md  1 task

    Next: Start the work with \`maestro runmaestro run '.maestro/playbooks/cafe-menu' --agent ID\`.
    "
  `);

  project.edit(`${FOLDER}/02-b.md`, (text) => text.replace("[ ]", "[x]"));
  project.write({ "graph.json": graph("c"), [`${FOLDER}/09-mine.md`]: "- [x] mine\n" });
  expect(await plan(project)).toMatchObject({
    exit: 1,
    error: {
      code: "WOULD_OVERWRITE",
      message: expect.stringContaining("02-b.md has ticked tasks"),
    },
  });
  expect(readdirSync(project.path(FOLDER))).toEqual(["01-a.md", "02-b.md", "09-mine.md"]);

  expect(await plan(project, "--force")).toMatchObject({ exit: 0, slug: "cafe-menu" });
  expect(readdirSync(project.path(FOLDER))).toEqual(["01-c.md", "09-mine.md"]);
  expect(project.saved().map(({ text }) => text)).toContainEqual(
    expect.stringContaining("- [x] b"),
  );
});

test("--out names the folder, and a file of the owner's there is not replaced", async () => {
  const project = new Bridge({ files: { "graph.json": graph("a"), "docs/01-a.md": "Mine.\n" } });
  expect((await plan(project, "--out", "docs")).error.message).toContain("not from this plan");
  expect(project.read("docs/01-a.md")).toBe("Mine.\n");
  expect((await plan(project, "--out", "else where")).documents).toEqual([
    { path: project.path("else where/01-a.md"), tasks: 1 },
  ]);
});

test("a symlink does not lead the documents out of the project", async () => {
  const project = new Bridge({ files: { "graph.json": graph("a") } });
  symlinkSync(project.env.TMPDIR, project.path(".maestro"));
  expect((await plan(project)).error.message).toContain("is a symlink");
  expect(readdirSync(project.env.TMPDIR)).toEqual([]);
});

test.each([
  [{ "graph.json": '{\n"task": }' }, "INVALID_GRAPH", "graph.json:2"],
  [{ "graph.json": " ".repeat(2 ** 20 + 1) }, "TOO_LARGE", "1 MB"],
  [{}, "NOT_FOUND", "graph.json"],
])("a graph that cannot be read writes nothing (%#)", async (files, code, words) => {
  const project = new Bridge({ files });
  expect((await plan(project)).error).toMatchObject({
    code,
    message: expect.stringContaining(words),
  });
  expect(project.exists(".maestro")).toBe(false);
});

test("a spec becomes a task for each criterion, and then the handoff", async () => {
  const spec = `${specWith()}\n### AC2: Dated {{DATE}}\n\n- [ ] a box\n\n\`<!-- maestro:halt: no -->\`\n`;
  const project = new Bridge({ files: { ".specs/tax/spec.md": spec } });
  const { documents } = await project.bridge("plan", "tax");
  expect(documents.map(({ path }) => project.read(path)).join("\n")).toMatchInlineSnapshot(`
    "# totals-include-tax: build

    Context: Totals include tax. Read .specs/tax/spec.md first, and build what it says and nothing else, with a test for each criterion.

    Ticked tasks are finished. Do not do them again.

    - [ ] AC1: The total includes tax
      > - **Probe**: call total with a rate
      > - **Breakage**: leave the tax out

    - [ ] AC2: Dated {{ DATE }}
      > - \\[ ] a box
      >
      > \`&lt;!-- maestro:halt: no -->\`

    # totals-include-tax: handoff

    Context: Totals include tax. Read .specs/tax/spec.md first, and build what it says and nothing else, with a test for each criterion.

    Ticked tasks are finished. Do not do them again.

    - [ ] Hand off: run \`maestro brief\`, check the work against it, and pipe the handoff JSON that it describes to \`maestro handoff -\`. If that is refused, mend what the message names and submit it again.
    "
  `);

  project.write({ ".specs/tax/spec.md": "# No criteria\n" });
  expect((await project.bridge("plan")).error.code).toBe("INVALID_SPEC");
});
