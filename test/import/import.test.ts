import { describe, expect, test } from "vitest";
import { importSpec } from "../../src/documents/spec-import.js";
import { parseSpec } from "../../src/documents/spec.js";
import { lostWords } from "../support/foreign-specs.js";

const OPENSPEC = `# Cart

## Requirements
### Requirement: Totals
The cart SHALL add up its lines.

#### Scenario: Two lines
- **WHEN** the cart holds 3 and 4
- **THEN** the total is 7

#### Scenario: No lines
- **WHEN** the cart is empty
- **THEN** the total is 0
`;

const SPEC_KIT = `# Feature Specification: Cart

### User Story 1 - See the total (Priority: P1)

**Why this priority**: Nobody pays blind.

**Acceptance Scenarios**:

1. **Given** two lines, **When** I look, **Then** I see their sum.
2. **Given** no lines, **When** I look, **Then** I see 0.

---

### Edge Cases

- What about refunds?
`;

const KIRO = `# Requirements Document

### Requirement 1: Totals

**User Story:** As a buyer, I want a total.

#### Acceptance Criteria

1. WHEN a line is added THEN the cart SHALL show the sum
2. IF the cart is empty THEN the cart SHALL show 0
`;

function imported(source) {
  const { text, found, skipped } = importSpec("Cart totals", "cart.md", source);
  return { ...parseSpec(text), text, found, skipped };
}

const swap = (text, ...pairs) => pairs.reduce((each, [a, b]) => each.replaceAll(a, b), text);

test("the source stays in its order, and each criterion names its requirement", () => {
  expect(imported(`${KIRO}\nAsk the tax office.\n`).text).toMatchInlineSnapshot(`
    "# Cart totals

    Imported from \`cart.md\`.

    ## Requirements Document

    ### Requirement 1: Totals

    **User Story:** As a buyer, I want a total.

    #### Acceptance Criteria

    ##### AC1: WHEN a line is added THEN the cart SHALL show the sum

    WHEN a line is added THEN the cart SHALL show the sum

    Context: item 1 under "Requirement 1: Totals"

    ##### AC2: IF the cart is empty THEN the cart SHALL show 0

    IF the cart is empty THEN the cart SHALL show 0

    Context: item 2 under "Requirement 1: Totals"

    ##### Notes

    Ask the tax office.
    "
  `);
});

const DECOYS = [
  "```markdown",
  "#### Scenario: Not one",
  "#### Acceptance Criteria",
  "",
  "1. WHEN this is quoted THEN it SHALL not count",
  "### AC9: nor this",
  "```",
].join("\n");

describe.each(Object.entries({ OPENSPEC, SPEC_KIT, KIRO }))("%s", (_name, plain) => {
  test.each([
    ["as it is", (text) => text],
    ["with wrapped lines", (text) => text.replace(/^((?:- \*|\d\.).{20}\S*) /gm, "$1\n   ")],
    ["wrapped without indent", (text) => text.replace(/^((?:- \*|\d\.).{20}\S*) /gm, "$1\n")],
    ["with nested bullets", (text) => text.replace(/^(- \*|\d\.).*/gm, "$&\n  - one\n    - two")],
    ["with nested numbers", (text) => text.replace(/^\d\..*/gm, "$&\n   1. one\n   2. two")],
    ["with bullets for numbers", (text) => text.replace(/^\d\./gm, "-")],
    ["with boxes", (text) => text.replace(/^\d\./gm, "- [ ]")],
    ["with ids of its own", (text) => text.replace(/^(\d)\./gm, "- **AC-1$1:**")],
    ["with loose lists", (text) => text.replace(/^\d\..*/gm, "$&\n")],
    ["with no blank lines", (text) => text.replaceAll("\n\n", "\n")],
    ["with headings in a fence", (text) => `${text}\n${DECOYS}\n`],
    [
      "with a fence in an item",
      (text) => text.replace(/^(- \*|1\.).*/m, `$&\n${DECOYS.replace(/^/gm, "   ")}`),
    ],
    ["with headings in a comment", (text) => `<!--\n${DECOYS.replaceAll("```", "")}\n-->\n${text}`],
    ["with front matter", (text) => `---\nstatus: draft\n---\n${text}`],
    ["in lower case", (text) => text.toLowerCase()],
  ])("%s", (_variation, vary) => {
    const source = vary(plain);
    const { title, criteria, problems, text, skipped } = imported(source);
    expect([title, criteria.length, problems, skipped]).toEqual(["Cart totals", 2, [], []]);
    expect(criteria[1].body).toMatch(/\b0\b/);
    expect(criteria[1].body).toMatch(/Context: .* under "(requirement|user story)/i);
    expect(lostWords(source, text)).toEqual([]);
  });
});

test.each([
  "**Acceptance Scenarios**",
  "**Acceptance Scenarios:**",
  "Acceptance Scenarios",
  "#### Acceptance Scenarios *(mandatory)*",
  "**Acceptance Criteria**:\n\nAll of these hold:",
])("the label may be written %j", (label) => {
  const source = swap(SPEC_KIT, ["**Acceptance Scenarios**:", label], [/\*\*(\w+)\*\* /g, "$1 "]);
  expect(imported(source).criteria.map(({ title }) => title)).toEqual([
    "Given two lines, When I look, Then I see their sum.",
    "Given no lines, When I look, Then I see 0.",
  ]);
});

test.each([
  [
    "OpenSpec",
    swap(OPENSPEC, ["Requirement:", "Vaatimus:"], ["Scenario:", "Tilanne:"], ["WHEN", "KUN"]),
  ],
  [
    "Spec Kit",
    swap(
      SPEC_KIT,
      ["User Story", "Tarina"],
      ["Acceptance Scenarios", "Hyväksyntä"],
      ["Given", "Oletetaan"],
    ),
  ],
  [
    "Kiro",
    swap(
      KIRO,
      ["Requirement ", "Vaatimus "],
      ["Acceptance Criteria", "Hyväksyntä"],
      [/\b[A-Z]{2,}/g, "kun"],
    ),
  ],
])("%s is known by its shape in a language with no listed label", (_format, source) => {
  expect(imported(source)).toMatchObject({ found: 2, problems: [] });
});

test("a delta's added and modified scenarios count, and its removed ones stay text", () => {
  const part = (kind) =>
    swap(OPENSPEC, ["# Cart\n", ""], ["## Requirements", `## ${kind} Requirements`]);
  const source = ["ADDED", "REMOVED", "MODIFIED"].map(part).join("");
  const { criteria, skipped, text } = imported(source);
  expect(criteria.map(({ id, title }) => `${id} ${title}`)).toEqual([
    "AC1 Two lines",
    "AC2 No lines",
    "AC3 Two lines",
    "AC4 No lines",
  ]);
  expect(skipped.map(({ line }) => source.split("\n")[line - 1])).toEqual([
    "#### Scenario: Two lines",
    "#### Scenario: No lines",
  ]);
  expect(lostWords(source, text)).toEqual([]);
});

test("a list that follows the criteria is neither one of them nor part of the last", () => {
  const source = SPEC_KIT.replace("\n---", "**Open questions**:\n1. Which currency?\n");
  const { criteria } = imported(source);
  expect(criteria).toHaveLength(2);
  expect(criteria[1].body).not.toContain("currency");
});

test("a scenario that is not a heading is pointed out", () => {
  expect(
    imported(OPENSPEC.replace("#### Scenario: No lines", "**Scenario: No lines**")),
  ).toMatchObject({
    found: 1,
    skipped: [{ line: 11, message: expect.stringContaining("not a heading") }],
  });
});

test("a scenario's numbered steps are not criteria of their own", () => {
  const source = "## Acceptance Criteria\n\n### Scenario 1: Pay\n\n1. Open the cart\n2. Pay\n";
  expect(imported(source).criteria).toMatchObject([{ id: "AC1", title: "Pay" }]);
});

test("a long title is cut outside its code span, and an empty scenario is left for check", () => {
  const long = `WHEN ${"so ".repeat(30)}it is \`<!-- a comment that runs on and on -->\` THEN it SHALL go`;
  const cut = imported(KIRO.replace(/WHEN.*/, long));
  expect([cut.criteria[0].title, cut.problems]).toEqual([`WHEN ${"so ".repeat(30)}it is…`, []]);
  expect(imported(`${OPENSPEC}\n#### Scenario: Later\n`).problems).toMatchObject([
    { message: expect.stringContaining("AC3 has no text") },
  ]);
});

test("other Markdown has no criteria, and Maestro's own keeps those that it has", () => {
  const guide =
    "# Setup\n\n## Step 1: Install\n\n**Note:** be root.\n\n### Commands\n\n1. Run it\n";
  expect(imported(guide)).toMatchObject({ found: 0, criteria: [] });
  expect(imported(imported(KIRO).text)).toMatchObject({ found: 2, problems: [] });
});
