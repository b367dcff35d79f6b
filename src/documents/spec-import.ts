import { findListedCriteria } from "./foreign-criteria.js";
import {
  isBlank,
  isRule,
  sectionsOf,
  type ForeignCriterion,
  type Section,
} from "./foreign-outline.js";
import { findScenarios, nearScenarios } from "./foreign-scenarios.js";
import { codeSpan, document } from "./markdown.js";
import { criteriaGuide } from "./spec-template.js";
import { parseSpec } from "./spec.js";
import { oneLine, type Problem } from "./text.js";

export interface ImportedSpec {
  text: string;
  /** How many criteria it has. */
  found: number;
  /** What looks like a criterion and stays text, by its line in the source. */
  skipped: Problem[];
}

/** What each line of the source has become, if anything. */
type Edited = (string | undefined)[];

/**
 * Makes a draft of another tool's spec. The source stays as it is written, and in its order, so
 * that no text is lost and each criterion stands under its requirement. Only the scenarios and
 * acceptance criteria get new headings.
 */
export function importSpec(title: string, sourceName: string, source: string): ImportedSpec {
  const lines = source.split("\n");
  const sections = sectionsOf(source);
  // A spec that is in Maestro's own form already needs no new headings.
  const native = parseSpec(source).criteria.length;
  const { criteria, skipped } =
    native > 0 ? { criteria: [], skipped: [] } : choose(sections, lines);
  const found = native + criteria.length;

  const edited: Edited = [...lines];
  fenceFrontMatter(edited, sections);
  for (const { heading } of sections) {
    if (heading?.level === 1)
      edited[heading.number - 1] = lines[heading.number - 1]?.replace(/^ *#(?!#)/, "##");
  }
  criteria.forEach((criterion, index) => {
    edited.fill(undefined, criterion.first, criterion.last);
    edited[criterion.first - 1] = render(criterion, index + 1, criteria[index + 1]);
  });

  return {
    text: document(
      `# ${oneLine(title)}`,
      `Imported from ${codeSpan(sourceName)}.`,
      joinBlocks(edited, criteria),
      found === 0 && criteriaGuide,
    ),
    found,
    skipped,
  };
}

/** A spec has one form of criteria. What it holds in the other form most often repeats them. */
function choose(sections: Section[], lines: string[]) {
  const scenarios = findScenarios(sections, lines);
  const listed = findListedCriteria(
    sections,
    lines,
    new Set(scenarios.map((each) => each.section)),
  );
  const [main, other] =
    listed.length >= scenarios.length || listed.some(isOfUserStory)
      ? [listed, scenarios]
      : [scenarios, listed];
  const skip = (message: string) => (each: ForeignCriterion) => ({ line: each.first, message });
  const skipped = [
    ...other.map(skip("This is not in the form of the spec's other criteria, so it stays text.")),
    ...nearScenarios(sections)
      .filter((line) => !main.some(({ first, last }) => first <= line && line <= last))
      .map((line) => ({ line, message: "This scenario is not a heading, so it stays text." })),
    ...main.filter(isRemoved).map(skip("This belongs to a removed requirement, so it stays text.")),
  ];
  return {
    criteria: main.filter((each) => !isRemoved(each)),
    skipped: skipped.toSorted((a, b) => a.line - b.line),
  };
}

const isOfUserStory = ({ requirement }: ForeignCriterion) =>
  /^User Story\b/i.test(requirement?.title ?? "");

/** An OpenSpec delta may quote the scenarios of what is to be true no longer. */
const isRemoved = ({ section }: ForeignCriterion) =>
  section.parents.some(({ heading }) =>
    /^(?:REMOVED\b|[Rr]emoved [Rr]equirements)/.test(heading?.title ?? ""),
  );

function render(criterion: ForeignCriterion, number: number, next?: ForeignCriterion): string {
  const { level, title, body, name, requirement, section, last, first, isEmpty } = criterion;
  const hashes = "#".repeat(level);
  // Without a heading of its own, the text after a list would be read as part of its last item.
  const start = section.lines[0]?.number ?? 0;
  const isFollowedByText =
    first !== section.heading?.number &&
    section.lines
      .slice(last + 1 - start, next && next.first - start)
      .some((line) => !isBlank(line) && !isRule(line));
  return document(
    `${hashes} AC${number}: ${title}`,
    body.join("\n"),
    // An empty scenario stays empty, for `check` to find.
    requirement && !isEmpty && `Context: ${name} under "${oneLine(requirement.title)}"`,
    isFollowedByText && `${hashes} Notes`,
  ).trimEnd();
}

/** Puts one blank line on each side of a criterion, and leaves the other lines as they are. */
function joinBlocks(edited: Edited, criteria: ForeignCriterion[]): string {
  const starts = new Set(criteria.map(({ first }) => first - 1));
  const lines: string[] = [];
  let needsGap = false;
  edited.forEach((text, index) => {
    if (text === undefined) return;
    if ((needsGap || starts.has(index)) && text.trim() && lines.at(-1)?.trim()) lines.push("");
    lines.push(text);
    needsGap = starts.has(index);
  });
  return lines.join("\n").replace(/^\n+/, "").trimEnd();
}

/** Below the new title, front matter would be a rule and a heading. */
function fenceFrontMatter(edited: Edited, [preamble]: Section[]): void {
  if (edited[0]?.trimEnd() !== "---" || preamble?.lines[0]?.kind !== "hidden") return;
  const end = edited.findIndex((line = "", index) => index > 0 && /^(---|\.\.\.)\s*$/.test(line));
  edited[0] = "````yaml";
  edited[end] = "````";
}
