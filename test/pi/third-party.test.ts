import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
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
import { REPOSITORY } from "../support/sandbox.js";
import { edit, finding, Shop } from "../support/shop.js";

const SPEC = `# Parse compound durations

People type "1h 30m", and today that gives undefined.

### AC1: The parts of a compound duration add up

- **Probe**: \`node test/compound.test.js\`
- **Expected result**: "1h 30m" gives 5400000
- **Breakage**: keep only the last part

### AC2: One bad part makes the whole invalid

- **Probe**: parse "1h 30x"
- **Expected result**: undefined, and not NaN

### AC3: A leading minus applies to the whole

GIVEN "-1h 30m" WHEN it is parsed THEN the result is -5400000
`;

const COMPOUND = `function parseCompound(str) {
  var parts = str.replace(/^-/, '').split(/ +(?=[\\d.])/);
  if (parts.length < 2) return parse(str);
  var sum = 0;
  for (var i = 0; i < parts.length; i++) {
    var part = parse(parts[i]);
    if (part === undefined) return;
    sum += part;
  }
  return str[0] === '-' ? -sum : sum;
}

function parse(str) {`;

const testOf = (...pairs) =>
  [
    "const assert = require('node:assert');",
    "const ms = require('..');",
    ...pairs.map(([text, value]) => `assert.strictEqual(ms(${text}), ${value});`),
    "",
  ].join("\n");
const replace = (oldText, newText) =>
  call("edit", { path: "index.js", edits: [{ oldText, newText }] });
const inIndex = (find, to) => edit(find, to, "index.js");

const built = {
  status: "done",
  summary: "Compound durations are parsed part by part.",
  notes: ["A unit may come twice, and its parts add up."],
  acceptanceCriteria: [
    { id: "AC1", breakage: inIndex("sum += part", "sum = part") },
    {
      id: "AC2",
      probe: "node test/invalid.test.js",
      breakage: inIndex("if (part === undefined) return;", ""),
    },
    {
      id: "AC3",
      probe: "node test/sign.test.js",
      breakage: inIndex("? -sum : sum", "? sum : sum"),
    },
  ],
};

const verified = (...findings) => ({
  summary: "I parsed compound durations, bad parts and signs.",
  acceptanceCriteria: [
    { id: "AC1", breakage: inIndex("var sum = 0;", "var sum = 0; parts = parts.slice(-1);") },
    {
      id: "AC2",
      probe: `node "$MAESTRO_PROBE_DIR/is.cjs" "2d 1q" undefined`,
      breakage: inIndex("undefined) return;", "undefined) continue;"),
    },
    {
      id: "AC3",
      probe: `node "$MAESTRO_PROBE_DIR/is.cjs" "-1s 5ms" -1005`,
      breakage: inIndex("str[0] === '-'", "str[0] === '+'"),
    },
  ],
  files: {
    "is.cjs":
      "require('node:assert').equal(String(require(process.cwd())(process.argv[2])), process.argv[3]);",
  },
  findings,
});

const escalation = {
  id: "E1",
  question: 'May a unit come twice, as in "1h 1h"?',
  context: "The spec does not say.",
  options: [
    {
      id: "add",
      description: "Add them up",
      consequences: "Simple.",
      nextStep: "I sum all parts.",
    },
    {
      id: "refuse",
      description: "Refuse it",
      consequences: "Catches typos.",
      nextStep: "I track units.",
    },
  ],
  recommendation: { optionId: "add", reason: "Go's durations do the same." },
};

test("the real Pi takes the package `ms` through a change, and the owner only edits files", async () => {
  const models = await scriptModels({
    builder: [
      call("read", { path: "index.js" }),
      handOff("builder", {
        status: "escalation",
        summary: "One question.",
        escalations: [escalation],
      }),

      replace("return parse(val);", "return parseCompound(val);"),
      replace("function parse(str) {", COMPOUND),
      writeAll({
        "test/compound.test.js": testOf(["'1h 30m'", 5400000], ["'2 days'", 172800000]),
        "test/invalid.test.js": testOf(["'1h 30x'", undefined]),
        "test/sign.test.js": testOf(["'-1h 30m'", -5400000]),
      }),
      call("bash", { command: "node --test" }),
      handOff("builder", { ...built, acceptanceCriteria: built.acceptanceCriteria.slice(1) }),
      handOff("builder", built),

      replace("  var parts =", "  if (str.length > 100) return;\n  var parts ="),
      writeAll({ "test/length.test.js": testOf(["'1h '.repeat(40).trim()", undefined]) }),
      handOff("builder", { ...built, summary: "The limit of 100 characters holds again." }),
    ],
    verifier: [
      call("bash", { command: `node -p "require('.')('1h '.repeat(40).trim())"` }),
      handOff(
        "verifier",
        verified(finding("F1", "Compound input gets past the limit of 100 characters")),
      ),
      handOff(
        "verifier",
        verified(finding("F1", "The readme does not mention compound durations")),
      ),
    ],
    simplifier: [
      say("Nothing to tidy."),
      handOff("simplifier", { summary: "It is plain enough." }),
    ],
  });

  const config = {
    builder: onPi("builder"),
    verifier: onPi("verifier", { thinking: "low" }),
    simplifier: onPi("simplifier"),
    checks: ["node --test"],
  };
  const shop = await Shop.open({ files: { "AGENTS.md": "Keep to ES5 in index.js." }, config });
  cpSync(join(REPOSITORY, "node_modules/ms"), shop.root, { recursive: true });
  shop.commit("the package");
  const piFolder = installPi(shop, models);
  shop.write({
    [join(piFolder, "AGENTS.md")]: "USER-GLOBAL-RULE",
    [join(piFolder, "APPEND_SYSTEM.md")]: "USER-APPENDIX",
    [join(piFolder, "skills/private/SKILL.md")]:
      "---\nname: private\ndescription: USER-SKILL\n---\n",
    "../AGENTS.md": "PARENT-FOLDER-RULE",
  });
  const piSettings = shop.read(join(piFolder, "settings.json"));

  await shop.draft(SPEC, "Parse compound durations");
  const activity = [];
  const stream = await shop.client.events();
  void (async () => {
    for await (const message of stream)
      if (message.kind === "activity") activity.push(message.text);
  })();

  shop.tick("A1");
  expect(await shop.wait()).toMatchObject({
    phase: "escalation-decision",
    hold: null,
    decisionFile: shop.path(shop.file("decisions/B1.md")),
  });
  shop.tick("B1", { E1: "add" });
  expect(await shop.wait()).toMatchObject({ phase: "findings-decision", hold: null });
  shop.tick("V1", { F1: "fix-code" });
  expect(await shop.wait()).toMatchObject({
    phase: "findings-decision",
    decisionFile: shop.path(shop.file("decisions/V2.md")),
  });
  shop.tick("V2", { F1: "reject: The docs come with the release." });
  const finished = await shop.wait();

  expect(finished).toMatchObject({
    phase: "candidate-ready",
    hold: null,
    warnings: [],
    criteria: ["AC1", "AC2", "AC3"].map((id) => ({ id, verdict: "proven" })),
  });
  expect(shop.git("status", "--porcelain")).toBe("");
  expect(shop.sh(`node -p "require('.')('1d 2h')"`)).toBe("93600000");
  expect(shop.strays()).toEqual([]);

  const report = shop.git("show", `HEAD:${shop.file("report.md")}`);
  expect(report).toContain(
    "**V2/F1** (medium): The readme does not mention compound durations\n\n> The docs come with the release.",
  );
  expect(report).toContain("A unit may come twice");
  expect(report).toMatch(
    /\| B2 builder \| pi, mock\/builder \| 1 \| .* \| 8,800 tokens, \$0\.12 \|/,
  );

  // Each run began with a fresh context: the role's prompt, the project's rules, and its own brief.
  const { builder, verifier } = models.requests;
  const openings = [...builder, ...verifier]
    .filter(({ messages }) => messages.length === 2)
    .map(textOf);
  expect(openings).toHaveLength(5);
  for (const opening of openings) {
    expect(opening).toContain("Keep to ES5 in index.js.");
    expect(opening).not.toMatch(/USER-|PARENT-FOLDER/);
  }
  expect(openings[1]).toMatch(/You are the builder[^]*B1\/E1[^]*add \(Add them up\)/);
  expect(openings[2]).toContain("V1/F1: Compound input gets past the limit");
  expect(openings[3]).toContain("You are the verifier");
  expect(openings[3]).not.toMatch(/node test\/invalid|sum = part/);
  expect(builder[0].tools.map((tool) => tool.function.name).toSorted()).toEqual([
    "bash",
    "edit",
    "maestro_record_builder_handoff",
    "read",
    "write",
  ]);
  expect([builder[0].reasoning_effort, verifier[0].reasoning_effort]).toEqual(["high", "low"]);
  expect(shop.events()[2].notices).toEqual(["Thinking is high, since the model has no level max"]);

  // The incomplete handoff was refused inside the turn, and the verifier's own command really ran.
  expect(textOf(builder[9])).toContain("CRITERIA_MISMATCH: acceptanceCriteria: AC1 is missing.");
  expect(textOf(verifier[1])).toContain("144000000");
  expect(activity).toEqual(expect.arrayContaining(["bash node --test", "AC3 (cross) proven"]));
  expect(
    readFileSync(join(shop.project.stateDir, "runs", shop.id, "2-B2/transcript.jsonl"), "utf8"),
  ).toContain("parseCompound");
  expect(shop.read(join(piFolder, "settings.json"))).toBe(piSettings);
});
