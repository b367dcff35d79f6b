// A script that plays all three roles of the demo. It is also a complete `command` agent: it reads
// its brief on standard input, edits the project, and ends with `maestro handoff`.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";

const brief = readFileSync(0, "utf8");
const { MAESTRO_ROLE: role, MAESTRO_ATTEMPT: attempt } = process.env;
const SOURCE = "src/total.js";

const writeSource = (guard, body) =>
  writeFileSync(
    SOURCE,
    `/** The total of an invoice's lines with tax at \`rate\` percent, in cents. */
export function total(lines, rate = 0) {
  if (${guard}) throw new RangeError(\`Not a tax rate: \${rate}\`);
${body}
  return net + Math.round((net * rate) / 100);
}
`,
  );

const loop = `  let net = 0;
  for (let i = 0; i < lines.length; i++) {
    net = net + lines[i].cents * lines[i].quantity;
  }`;

const writeTest = (name, title, body) =>
  writeFileSync(
    `test/${name}.test.js`,
    `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/total.js";

await test("${title}", () => {
  ${body}
});
`,
  );

const edit = (find, replace) => [{ file: SOURCE, find, replace }];

const escalation = {
  status: "escalation",
  summary: "The spec does not say where tax is rounded.",
  escalations: [
    {
      id: "E1",
      question: "Is tax rounded on each line, or once on the total?",
      context: "Three lines of 33 cents at 20% give 120 by the line, and 119 on the total.",
      options: [
        {
          id: "total",
          description: "Round once, on the total",
          consequences: "The smallest error.",
          nextStep: "I round the sum.",
        },
        {
          id: "line",
          description: "Round each line",
          consequences: "Printed lines add up.",
          nextStep: "I round in the loop.",
        },
      ],
      recommendation: { optionId: "total", reason: "Invoices print no tax by the line." },
    },
  ],
};

function build() {
  if (!brief.includes("B1/E1")) return escalation;
  const isFix = brief.includes("V1/F1");
  const guard = isFix ? "!(rate >= 0)" : "rate < 0";
  writeSource(guard, loop);
  writeTest("tax", "adds the tax", "assert.equal(total([{ cents: 100, quantity: 1 }], 20), 120);");

  const refused = (rate) => `assert.throws(() => total([], ${rate}), RangeError);`;
  const hollow = 'assert.equal(typeof total, "function");';
  writeTest(
    "rate",
    "refuses a senseless rate",
    isFix ? `${refused(-5)}\n  ${refused("NaN")}` : attempt === "1" ? hollow : refused(-5),
  );
  return {
    status: "done",
    summary: isFix
      ? "A rate that is not a number is refused too."
      : "`total` adds tax, and refuses a negative rate.",
    notes: ["Tax is rounded once, on the total."],
    acceptanceCriteria: [
      { id: "AC1", breakage: edit("net + Math.round((net * rate) / 100)", "net") },
      { id: "AC2", probe: "node test/rate.test.js", breakage: edit(guard, "false") },
    ],
  };
}

function verify() {
  const acceptsNaN = readFileSync(SOURCE, "utf8").includes("rate < 0");
  const finding = {
    id: "F1",
    acceptanceCriterion: "AC2",
    severity: "medium",
    confidence: 0.95,
    summary: "A rate of NaN is accepted, and the total becomes NaN",
    evidence: [{ source: `${SOURCE}:3`, observation: "total([], NaN) returned NaN." }],
  };
  return {
    summary: acceptsNaN ? "A rate of NaN gets past the guard." : "I saw nothing wrong.",
    acceptanceCriteria: [
      { id: "AC1", breakage: edit("(net * rate) / 100", "0") },
      {
        id: "AC2",
        probe: 'node "$MAESTRO_PROBE_DIR/rate.mjs"',
        breakage: edit("throw new RangeError", "void new RangeError"),
      },
    ],
    files: {
      "rate.mjs": `import assert from "node:assert/strict";
const { total } = await import(\`\${process.cwd()}/${SOURCE}\`);
assert.throws(() => total([], -0.5), RangeError);`,
    },
    findings: acceptsNaN ? [finding] : [],
  };
}

function simplify() {
  writeSource(
    "!(rate >= 0)",
    "  const net = lines.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0);",
  );
  return { summary: "The index loop is one `reduce`." };
}

const handoff = { builder: build, verifier: verify, simplifier: simplify }[role]();
execFileSync("maestro", ["handoff", "-"], {
  input: JSON.stringify(handoff),
  stdio: ["pipe", "ignore", "inherit"],
});
