import * as fc from "fast-check";
import MarkdownIt from "markdown-it";
import { format } from "prettier";
import { expect, test } from "vitest";
import { questionsOf } from "../../machines/answers.js";
import { renderApproval, renderQuestions } from "../../src/documents/decision-render.js";
import { fillDecision, parseDecision } from "../../src/documents/decision.js";
import { inline } from "../../src/documents/markdown.js";
import { decodeText, oneLine } from "../../src/documents/text.js";
import { finding, ticked } from "../support/shop.js";

const round = { name: "V1", escalations: [], findings: [finding(), finding("F2", "No limit")] };
const BLANK = renderQuestions(round);
const REASON = "対象外です。\n\nИ это нормально: see `x`.";
const ANSWERED = ticked(BLANK, { F1: "fix-code", F2: `reject: ${REASON}` });
const ANSWERS = [
  { id: "F1", choice: "fix-code", reason: "" },
  { id: "F2", choice: "reject", reason: REASON },
];

const parse = (text) =>
  parseDecision(decodeText(Buffer.from(text), "V1.md"), "V1", questionsOf(round));
const lineOf = (text, part) => text.split("\n").findIndex((line) => line.includes(part)) + 1;

test("nothing is submitted until the box is ticked", () => {
  expect(parse(ANSWERED.replace("[x] Submit", "[ ] Submit"))).toMatchObject({
    submitted: false,
    answers: ANSWERS,
  });
  expect(parseDecision(renderApproval("A1"), "A1", []).submitted).toBe(false);
  expect(parseDecision(ticked(renderApproval("A1")), "A1", [])).toMatchObject({
    submitted: true,
    problems: [],
  });
});

test.each(
  Object.entries({
    nothing: (text) => text,
    "a BOM": (text) => `\ufeff${text}`,
    CRLF: (text) => text.replaceAll("\n", "\r\n"),
    "front matter": (text) => `---\ntags: [review]\n---\n${text}`,
    "star bullets": (text) => text.replaceAll(/^- /gm, "* "),
    "numbered bullets": (text) => text.replaceAll(/^- /gm, "1. "),
    "a capital X": (text) => text.replaceAll("[x]", "[X]"),
    "an x beside the space": (text) => text.replaceAll("[x]", "[x ]"),
    "a check mark": (text) => text.replaceAll("[x]", "[✓]"),
    "other letter case": (text) =>
      text
        .replaceAll(/fix-code|reject|Submit|Reason/g, (word) => word.toUpperCase())
        .replace("## F1", "## f1"),
    "a full-width colon": (text) => text.replaceAll(/(Reason|F\d): ?/g, "$1："),
    "trailing spaces": (text) => text.replaceAll("\n", "  \n"),
    "the reason below its label": (text) => text.replace("Reason: 対", "Reason:\n\n対"),
    "unticked boxes deleted": (text) => text.replaceAll(/^- \[ \].*\n/gm, ""),
    Prettier: (text) => format(text, { parser: "markdown" }),
  }),
)("the answers are the same after %s", async (_, save) => {
  expect(parse(await save(ANSWERED))).toMatchObject({
    submitted: true,
    answers: ANSWERS,
    problems: [],
  });
});

test.each([
  [
    "two ticks",
    ANSWERED.replace("[ ] reject", "[x] reject"),
    "[x] reject",
    "F1 has more than one box ticked",
  ],
  ["no tick", ANSWERED.replace("[x] fix-code", "[ ] fix-code"), "## F1", "F1 has no box ticked"],
  [
    "no reason",
    ticked(BLANK, { F1: "reject", F2: "fix-code" }),
    "Reason:",
    "F1 is rejected without a reason",
  ],
  ["a deleted question", ANSWERED.replace(/## F1[^]*(?=## F2)/, ""), "[x] Submit", "F1 is missing"],
  [
    "an added question",
    ANSWERED.replace("## Done", "## F3: Mine\n\n## Done"),
    "## F3",
    "F3 is not a question of V1",
  ],
  [
    "an invented choice",
    ANSWERED.replace("[x] fix-code", "[x] later"),
    "[x] later",
    'F1 has no choice "later"',
  ],
  [
    "an unclear mark",
    ANSWERED.replace("[x] fix-code", "[?] fix-code"),
    "[?]",
    "neither ticked nor empty",
  ],
  ["an earlier round's text", ANSWERED.replace("# V1", "# V0"), "# V0", "This is the text of V0"],
])("%s is a problem with its line", (_, text, where, message) => {
  expect(parse(text).problems).toEqual([
    { line: lineOf(text, where), message: expect.stringContaining(message) },
  ]);
});

test("a decision from elsewhere is filled in, and the owner's own notes stay", () => {
  const draft = BLANK.replace("[ ] reject", "[x] reject")
    .replace("## F2", "\n## F2")
    .replace("- [ ] fix-code", "Ask Support.\n\n- [ ] fix-code");
  const filled = fillDecision(draft, questionsOf(round), ANSWERS);
  expect(parse(filled)).toMatchObject({ submitted: true, answers: ANSWERS, problems: [] });
  expect(filled).toContain("Ask Support.");
});

const FRAGMENTS = [
  "- [x] Submit",
  "- [ ] reject",
  "[x]",
  "## F2: x",
  "## Done?",
  "# B9",
  "Reason: no",
  "<!--",
  "-->",
  "```",
  "`",
  "~~~",
  "![i](http://x)",
  "[a]: b",
  "<b>",
  "&amp;",
  "\\",
  "*",
  "_",
  "|",
  "#",
  "1.",
  "===",
  "---",
  "\x1b[2J",
  "    ",
];
const agentText = fc
  .array(
    fc.oneof(
      fc.constantFrom(...FRAGMENTS),
      fc.constantFrom("\n", "\r", "\n\n", "\u2028", " "),
      fc.string({ unit: "binary", maxLength: 4 }),
    ),
    { maxLength: 12 },
  )
  .map((parts) => parts.join(""))
  .filter((text) => text.trim() !== "");
const markdown = new MarkdownIt({ html: true });

test("no text from an agent can tick, add or hide a box, also after Prettier", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(agentText, { minLength: 5, maxLength: 5 }),
      fc.boolean(),
      async ([a, b, c, d, reason], isEscalation) => {
        const escalation = {
          id: "E1",
          question: a,
          context: b,
          options: [{ id: "keep_it", description: c, consequences: d, nextStep: a }],
          recommendation: { optionId: "keep_it", reason: b },
        };
        const hostile = isEscalation
          ? { name: "B1", escalations: [escalation], findings: [] }
          : {
              name: "V1",
              escalations: [],
              findings: [{ ...finding(), summary: a, evidence: [{ source: b, observation: c }] }],
            };
        const questions = questionsOf(hostile);
        const [{ id, choices }] = questions;
        const rendered = renderQuestions(hostile);

        for (const text of [rendered, await format(rendered, { parser: "markdown" })]) {
          expect(parseDecision(text, hostile.name, questions)).toMatchObject({
            submitted: false,
            answers: [],
            problems: [{ message: expect.stringContaining("no box ticked") }],
          });
          const filled = fillDecision(text, questions, [{ id, choice: choices[0], reason }]);
          expect(parseDecision(filled, hostile.name, questions)).toMatchObject({
            submitted: true,
            answers: [{ id, choice: choices[0] }],
            problems: [],
          });
        }
        const html = markdown.render(rendered);
        expect(html.match(/<li>/g)).toHaveLength(choices.length + 1);
        expect(html.match(/<h\d>/g)).toHaveLength(3);
        expect(html).not.toMatch(/<(a|img|b|!--|hr|table)\b|<!--/);
        expect(rendered).not.toContain("\x1b");
      },
    ),
    { seed: 2027, numRuns: 250 },
  );
});

test("escaped text reads as it was written", async () => {
  await fc.assert(
    fc.property(
      agentText.filter((text) => !text.includes("`")),
      (text) => {
        expect(markdown.render(inline(text))).toBe(
          `<p>${markdown.utils.escapeHtml(oneLine(text))}</p>\n`,
        );
      },
    ),
    { seed: 2027, numRuns: 2000 },
  );
});
