import type { Criterion } from "../../machines/contract.js";
import { limits } from "../../machines/limits.js";
import { readCriterion, type Remarks } from "./criterion.js";
import { readLines, type Line } from "./spec-lines.js";
import { oneLine, shorten } from "./text.js";

export interface ParsedSpec extends Remarks {
  /** The first heading that is not a criterion. */
  title: string | null;
  criteria: (Criterion & { line: number })[];
}

/** More than this many would bury the first, which most often causes the rest. */
const MOST_REMARKS = 250;

const CRITERION = /^AC(\d+) ?[:：](.*)$/is;
const NEAR_HEADING = /^AC[\s#_-]{0,3}(\d+)/i;
const NEAR_LINE =
  /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[.\]\s+)?([#＃]*)\s?[*_]{0,3}AC[ #_-]{0,3}(\d+)[*_]{0,3}\s?(?:[:：.)–—-]|$)/i;

/** Reads the criteria of a spec. It may be approved only when `problems` is empty. */
export function parseSpec(text: string): ParsedSpec {
  const { lines, problems } = readLines(text);
  const spec: ParsedSpec = { title: null, criteria: [], problems, warnings: [] };
  const headings = lines.filter((line) => line.kind === "heading");
  const matches = headings.map(({ title }) => CRITERION.exec(withoutEmphasis(title)));

  if (matches.filter(Boolean).length > limits.criteria) {
    problems.push({
      line: 1,
      message: `There are more than ${limits.criteria} criteria. Split the change into several specs.`,
    });
    return spec;
  }

  headings.forEach((heading, index) => {
    const match = matches[index];
    if (!match) {
      const near = NEAR_HEADING.exec(withoutEmphasis(heading.title));
      if (near) problems.push(nearMiss(heading, near[1]));
      else spec.title ??= shorten(oneLine(heading.title), limits.titleLength) || null;
      return;
    }
    const id = `AC${Number(match[1])}`;
    const expected = `AC${Number(spec.criteria.at(-1)?.id.slice(2) ?? 0) + 1}`;
    if (id !== expected) {
      problems.push({
        line: heading.number,
        message: `${id} should be ${expected}. Number the criteria from AC1, without gaps or repeats.`,
      });
    }
    const next = headings.find(
      ({ level }, other) => other > index && (level <= heading.level || matches[other]),
    );
    const body = lines.slice(heading.number, next ? next.number - 1 : undefined);
    spec.criteria.push({
      ...readCriterion(id, oneLine(match[2] ?? ""), heading.number, body, spec),
      line: heading.number,
    });
  });

  findNearMisses(lines, spec);
  if (spec.criteria.length === 0 && problems.length === 0) {
    problems.push({
      line: 1,
      message: 'There are no criteria. Add a heading such as "### AC1: Totals include tax".',
    });
  }
  problems.sort((a, b) => a.line - b.line);
  for (const remarks of [problems, spec.warnings]) remarks.splice(MOST_REMARKS);
  return spec;
}

/** `**AC1: title**` and `**AC1:** title` are both `AC1: title`. */
const withoutEmphasis = (title: string) => title.replace(/^([*_]{1,3})(.+?)\1/s, "$2");

/** A line that leads with the id of a real criterion is most likely a remark about it. */
function findNearMisses(lines: Line[], spec: ParsedSpec): void {
  const ids = new Set(spec.criteria.map(({ id }) => id));
  for (const line of lines) {
    const [, hashes, number] = (line.kind === "text" && NEAR_LINE.exec(line.text)) || [];
    if (number === undefined) continue;
    if (hashes || !ids.has(`AC${Number(number)}`)) spec.problems.push(nearMiss(line, number));
    else
      spec.warnings.push({
        line: line.number,
        message: `This is read as a remark about AC${number}. If it is a new criterion, make it a heading.`,
      });
  }
}

const nearMiss = ({ number: line }: Line, id = "") => ({
  line,
  message: `This looks like a criterion, but is not read as one. Write it as a heading: "### AC${id}: title".`,
});
