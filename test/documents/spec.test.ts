import { format } from "prettier";
import { describe, expect, test } from "vitest";
import { slugOf, specIdOf } from "../../src/documents/spec-id.js";
import { specTemplate } from "../../src/documents/spec-template.js";
import { parseSpec } from "../../src/documents/spec.js";
import { decodeText } from "../../src/documents/text.js";

const SPEC = `# Totals include tax

## Criteria

### AC1: The total includes tax

- **Probe**: \`node --test test/total.test.js\`
- **Expected result**: 100 at 20% gives 120
- **Breakage**: leave the tax out of the sum

### AC2: The page shows it

- **Probe**: manual

### AC3: The rate is typed

- **Probe**: call it with a string
- **Breakage**: accept any type
- **Fails by**: compile

## Notes

- **Probe**: this belongs to no criterion
`;

const meaningOf = (text) => {
  const { title, criteria, problems } = parseSpec(decodeText(Buffer.from(text), "spec.md"));
  return {
    title,
    problems,
    criteria: criteria.map(({ body: _body, line: _line, ...rest }) => rest),
  };
};

test("a spec gives its title and criteria", () => {
  expect(meaningOf(SPEC)).toEqual({
    title: "Totals include tax",
    problems: [],
    criteria: [
      {
        id: "AC1",
        title: "The total includes tax",
        probe: { kind: "fixed", command: "node --test test/total.test.js" },
        breakage: "leave the tax out of the sum",
        failsByCompile: false,
      },
      {
        id: "AC2",
        title: "The page shows it",
        probe: { kind: "manual" },
        breakage: null,
        failsByCompile: false,
      },
      {
        id: "AC3",
        title: "The rate is typed",
        probe: { kind: "prose" },
        breakage: "accept any type",
        failsByCompile: true,
      },
    ],
  });
});

test.each(
  Object.entries({
    "a BOM": (text) => `\ufeff${text}`,
    CRLF: (text) => text.replaceAll("\n", "\r\n"),
    "front matter": (text) => `---\ntitle: Other\nAC9: no\n---\n${text}`,
    "star bullets": (text) => text.replaceAll(/^- /gm, "* "),
    "numbered bullets": (text) => text.replaceAll(/^- /gm, "1. "),
    "no bullets": (text) => text.replaceAll(/^- /gm, ""),
    "no emphasis": (text) => text.replaceAll("**", ""),
    "the colon inside the emphasis": (text) => text.replaceAll("**:", ":**"),
    underscores: (text) => text.replaceAll("**", "_"),
    "other letter case": (text) =>
      text
        .replaceAll("Probe", "PROBE")
        .replaceAll("Breakage", "breakage")
        .replaceAll("### AC", "### ac")
        .replace("manual", "`Manual`"),
    "full-width colons": (text) => text.replaceAll(": ", "："),
    "trailing spaces": (text) => text.replaceAll("\n", "  \n"),
    "no blank lines": (text) => text.replaceAll("\n\n", "\n"),
    "double spacing": (text) => text.replaceAll("\n", "\n\n"),
    "other heading levels": (text) => text.replaceAll("### ", "## "),
    "bold headings": (text) => text.replaceAll(/### (.*)/g, "### **$1**"),
    "values on the next line": (text) => text.replaceAll("**: ", "**:\n  "),
    "labels as headings": (text) => text.replaceAll(/- \*\*(.*)\*\*: /g, "\n#### $1\n\n"),
    "a fenced probe": (text) => text.replace(/ `(node.*)`/, "\n  ```sh\n  $1\n  ```"),
    "a comment after the probe": (text) => text.replace("test.js`", "test.js` <!-- fast -->"),
    "a details block": (text) => text.replace("### AC2", "<details>\n### AC2"),
    "colour codes": (text) => text.replaceAll(/^#.*/gm, "\x1b[1;32m$&\x1b[0m"),
    "no-break spaces": (text) => text.replaceAll("### ", "###\u00a0").replaceAll(": ", ":\u00a0"),
    Prettier: (text) =>
      format(text, { parser: "markdown", proseWrap: "always", printWidth: 45 }).then((done) =>
        done.replace("out of\n  the", "out of the").replace("of the\n  sum", "of the sum"),
      ),
  }),
)("%s changes nothing", async (_, save) => {
  expect(meaningOf(await save(SPEC))).toEqual(meaningOf(SPEC));
});

test.each([
  ["run `npm test` and look", { kind: "prose" }],
  ["`npm run a` and `npm run b`", { kind: "prose" }],
  ["`npm test`\n  on a fresh clone", { kind: "prose" }],
  ["manual inspection of the log", { kind: "prose" }],
  ["``echo `date` ``", { kind: "fixed", command: "echo `date`" }],
  ["`grep '<!--' page.html`", { kind: "fixed", command: "grep '<!--' page.html" }],
  [
    "\n\n```\n# AC2: no\nmake\nmake test\n```",
    { kind: "fixed", command: "# AC2: no\nmake\nmake test" },
  ],
])("the probe %j", (value, probe) => {
  expect(
    parseSpec(`# AC1: One\n\n- Probe: ${value}\n`).criteria.map((criterion) => criterion.probe),
  ).toEqual([probe]);
});

test("headings in fences and comments do not count", () => {
  const hidden = "```md\n### AC4: fenced\n```\n\n<!--\n\n### AC4: commented\n\n-->\n";
  expect(meaningOf(`${SPEC}\n${hidden}`)).toEqual(meaningOf(SPEC));
});

describe("a problem names its line", () => {
  test.each([
    "### AC 2 - Two",
    "### AC2 Two",
    "### AC-2: Two",
    "**AC2:** Two",
    "- **AC2**: Two",
    "AC2: Two",
    "###AC2: Two",
  ])("the near miss %j", (line) => {
    expect(parseSpec(`# AC1: One\n\nText.\n\n${line}\n\nText.\n`).problems).toEqual([
      { line: 5, message: expect.stringContaining("### AC2: title") },
    ]);
  });

  test.each([
    ["# AC2: Two\nText.", 1, "AC2 should be AC1"],
    ["# AC1: One\nText.\n# AC1: Again\nText.", 3, "AC1 should be AC2"],
    ["# AC1: One\nText.\n# AC3: Three\nText.", 3, "AC3 should be AC2"],
    ["# AC1: One\n<!-- later -->\n# Notes\nText.", 1, "has no text"],
    ["# AC1:\nText.", 1, "has no title"],
    ["# AC1: One\nProbe: `a`\nProbe: `b`", 3, "second Probe"],
    ["# AC1: One\nFails by: magic", 2, "Fails by: compile"],
    ["# AC1: One\nText.\n```\n# AC2: Two\nText.", 3, "fence is never closed"],
    ["# AC1: One\nText.\n<!--\n# AC2: Two\nText.", 3, "comment is never closed"],
    ["# Only a title", 1, "no criteria"],
  ])("%j", (text, line, message) => {
    expect(parseSpec(text).problems).toEqual([{ line, message: expect.stringContaining(message) }]);
  });
});

test("warnings point out a missing breakage, and a probe that is almost fixed", () => {
  expect(parseSpec("# AC1: One\nProbe: `npm test`.\n").warnings).toEqual([
    { line: 2, message: expect.stringContaining("punctuation") },
    { line: 1, message: expect.stringContaining("no Breakage") },
  ]);
});

test("the template cannot be approved as it is", () => {
  expect(parseSpec(specTemplate("Tax"))).toMatchObject({
    title: "Tax",
    criteria: [{ id: "AC1" }],
    problems: [{ message: expect.stringContaining("placeholder") }],
  });
});

test("an id is a UTC time and a bounded ASCII slug, for a title in any script", () => {
  expect(specIdOf("Größe: l'été à Noël!", new Date("2027-03-04T05:06:07Z"))).toBe(
    "20270304-050607-grosse-lete-a-noel",
  );
  expect(specIdOf("消費税を含める", new Date(0))).toBe("19700101-000000-spec");
  expect(slugOf("Ærø, Łódź")).toBe("aero-lodz");
  expect(slugOf("../../word ".repeat(50))).toMatch(/^[a-z-]{40,48}$/);
});
