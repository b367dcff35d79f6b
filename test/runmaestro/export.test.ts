import * as fc from "fast-check";
import { expect, test } from "vitest";
import { exportGraph } from "../../src/runners/runmaestro/export.js";
import { parseGraph } from "../../src/runners/runmaestro/graph.js";
import { renderDocument } from "../../src/runners/runmaestro/markup.js";
import { outlineOf } from "../../src/runners/runmaestro/outline.js";

function graphOf(nodes, rest = {}) {
  const ids = nodes.map(({ id }) => id);
  const whole = nodes.map((node) => ({ kind: "agent", ...node }));
  return { task: "Ship it", order: ids, parallelBatches: [ids], nodes: whole, ...rest };
}
const exported = (nodes, rest) => exportGraph(parseGraph(graphOf(nodes, rest), "graph.json"));
const tasksOf = ({ text }) => text.trimEnd().split("\n\n").slice(3);
const taskOf = (node) => tasksOf(exported([{ id: "n", ...node }]).documents[0])[0];

test("a document has a heading, a line of context, the note and its tasks", () => {
  expect(exported([{ id: "api" }, { id: "ui" }], { task: "Résumé für Ærø?" })).toMatchObject({
    slug: expect.stringMatching(/^resume-fur-/),
    documents: [{ name: "01-api-ui.md", tasks: 2 }],
  });
  expect(exported([{ id: "api" }]).documents[0].text).toMatchInlineSnapshot(`
    "# ship-it: api

    Context: Ship it

    Ticked tasks are finished. Do not do them again.

    - [ ] api
    "
  `);
});

test("each batch with a task is a document, with its tasks in the graph's order", () => {
  const { documents } = exported(
    [
      { id: "a" },
      { id: "b" },
      { id: "lint", kind: "tool" },
      { id: "ok", kind: "gate" },
      { id: "c" },
    ],
    {
      order: ["b", "lint", "a", "ok", "c"],
      parallelBatches: [["a", "b"], [], ["lint"], ["ok", "c"]],
    },
  );
  expect(documents.map((document) => [document.name, tasksOf(document)])).toEqual([
    ["01-b-a.md", ["- [ ] b", "- [ ] a"]],
    ["02-c.md", ["- [ ] c"]],
  ]);
});

test("the names of a hundred documents sort in their order", () => {
  const nodes = Array.from({ length: 100 }, (_, index) => ({ id: `n${index}` }));
  const { documents } = exported(nodes, { parallelBatches: nodes.map(({ id }) => [id]) });
  const names = documents.map(({ name }) => name);
  expect(names.toSorted()).toEqual(names);
});

test("titles and ids in other scripts still give names, and different ones", () => {
  const [one, other] = ["税込み", "送料"].map((task) => exported([{ id: "計画" }], { task }));
  expect(one).toMatchObject({ documents: [{ name: "01-phase.md" }] });
  expect(one.slug).toMatch(/^plan-\w{8}$/);
  expect(other.slug).not.toBe(one.slug);
});

test.each(["agent", "skill", "validator", "evaluator", "aggregator", "parallel", "unheard-of"])(
  "a node of the kind %s is a task",
  (kind) => expect(taskOf({ kind })).toBe("- [ ] n"),
);

test.each([
  [{ description: "Build\nit", contract: { objective: "Aim" } }, "- [ ] Build it"],
  [{ description: " ", contract: { objective: "Aim" } }, "- [ ] Aim"],
  [{ description: null }, "- [ ] n"],
])("the metadata %j names the task %j", (metadata, task) => {
  expect(taskOf({ metadata })).toBe(task);
});

test.each([
  [{ agent: "architect", metadata: { modelHint: "premium" } }, 'tier="high" reason="architect"'],
  [{ agent: "coder", metadata: { modelHint: "Balanced" } }, 'tier="medium" reason="coder"'],
  [{ model: "fast" }, 'tier="low"'],
  [{ model: "fast", metadata: { modelHint: "premium" } }, 'tier="high"'],
])("the hint in %j is a marker on the task's line", (node, attributes) => {
  expect(taskOf(node)).toBe(`- [ ] n <!-- MAESTRO:MODEL ${attributes} -->`);
});

test("the name of a model is no hint", () => {
  expect(taskOf({ model: "some-model-4" })).toBe("- [ ] n");
});

test("an approval is a task under a marker, with its reason and artifact", () => {
  const metadata = { description: "Sign off", reason: "It drops a table" };
  expect(taskOf({ kind: "approval", outputs: ["plan.md"], metadata })).toBe(
    '<!-- MAESTRO:HITL reason="It drops a table" artifact="plan.md" -->\n- [ ] Sign off',
  );
  expect(taskOf({ kind: " Approval" })).toBe('<!-- MAESTRO:HITL reason="n" -->\n- [ ] n');
});

test.each([
  [graphOf([{ id: "a" }], { task: 3 }), "task: "],
  [graphOf([{ id: "a" }, { id: "a" }]), 'nodes: "a" is there twice'],
  [graphOf([{ id: "a" }], { order: ["a", "z"] }), 'order: "z" is not the id of a node'],
  [graphOf([{ id: "a" }], { parallelBatches: [] }), 'parallelBatches: "a" is missing'],
  [graphOf([{ id: "a" }], { parallelBatches: [["a"], ["a"]] }), '"a" is there twice'],
  [graphOf([{ id: "a", kind: "tool" }]), "none that would become a task"],
  [graphOf([{ id: "a", metadata: { modelHint: "huge" } }]), "nodes[0].metadata.modelHint: "],
  [graphOf(Array.from({ length: 1001 }, (_, id) => ({ id: `n${id}` }))), "more than 1000 nodes"],
  [[], "top level: "],
])("a graph with a problem is refused, and the message names it (%#)", (graph, message) => {
  expect(() => parseGraph(graph, "graph.json")).toThrow(message);
});

test("no text becomes a task, a marker, an attribute or a variable", async () => {
  const pieces = [
    "- [ ] ",
    "* [x] ",
    "-",
    "[",
    "]",
    " ",
    "\n",
    "\r",
    "\u2028",
    "{{",
    "}}",
    "{",
    "DATE",
  ];
  const markup = [
    "<!--",
    "<!",
    "-->",
    " maestro:halt: x ",
    "MAESTRO:HITL",
    '"',
    " artifact=",
    "```",
  ];
  const text = fc
    .array(fc.constantFrom(...pieces, ...markup), { maxLength: 12 })
    .map((parts) => parts.join(""));
  const some = text.map((each) => `${each}.`);
  await fc.assert(
    fc.property(some, some, text, some, text, (context, name, details, reason, appendix) => {
      const task = { name, details, model: { tier: "low", reason }, approval: { reason } };
      const page = renderDocument({ slug: "s", phase: "p", context, tasks: [task], appendix });
      expect(page.match(/^\s*[-*+]\s*\[\s*x?\s*\]/gim)).toHaveLength(1);
      expect(page.match(/<!--/g)).toHaveLength(2);
      expect(page).toMatch(/^<!-- MAESTRO:HITL reason="[^"<>=\n]+" -->\n- \[ \] /m);
      expect(page).toMatch(/ <!-- MAESTRO:MODEL tier="low" reason="[^"<>=\n]+" -->$/m);
      expect(page).not.toMatch(/\{\{\w+\}\}/);
      expect(outlineOf(page)).toEqual({ open: 1, ticked: 0, gate: expect.anything() });
    }),
    { seed: 7, numRuns: 1500 },
  );
});

test("code that is no markup stays as it was written", () => {
  const description = "Return `string[]` for a[x] < 3, as {a: {b}}";
  expect(taskOf({ metadata: { description } })).toBe(`- [ ] ${description}`);
});

test.each([
  ['<!-- MAESTRO:HITL reason="r" -->\n\n- [ ] a', { line: 3, reason: "r", openBefore: 0 }],
  [
    '- [ ] a\n<!--maestro:hitl\n artifact="f"\n-->\n  - [ ] b',
    { line: 5, artifact: "f", openBefore: 1 },
  ],
  ["- [ ] a <!-- MAESTRO:HITL -->", { line: 1 }],
  ["<!-- MAESTRO:HITL -->\n- [X] a\n- [ ] b\n<!-- MAESTRO:HITL -->\n- [ ] c", { line: 5 }],
])("the approval in %j is found", (text, gate) => {
  expect(outlineOf(text).gate).toMatchObject(gate);
});
