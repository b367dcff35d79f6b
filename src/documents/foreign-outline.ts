import { readLines, type Line } from "./spec-lines.js";

export type Heading = Extract<Line, { kind: "heading" }>;

/** A heading, and its own lines: those up to the next heading of any level. */
export interface Section {
  heading: Heading | undefined;
  /** The sections that it lies in, innermost first. */
  parents: Section[];
  lines: Line[];
}

/** A scenario or acceptance criterion in another tool's spec. */
export interface ForeignCriterion {
  /** The lines that it takes the place of, counted from 1. */
  first: number;
  last: number;
  level: number;
  title: string;
  /** Those lines as they stand under the new heading. */
  body: string[];
  /** What its author calls it, such as "Scenario" or "item 3". */
  name: string;
  requirement: Heading | undefined;
  section: Section;
  isEmpty: boolean;
}

export function sectionsOf(text: string): Section[] {
  let open: Section = { heading: undefined, parents: [], lines: [] };
  const sections = [open];
  for (const line of readLines(text).lines) {
    if (line.kind !== "heading") {
      open.lines.push(line);
      continue;
    }
    const parents = [open, ...open.parents].filter(
      ({ heading }) => heading && heading.level < line.level,
    );
    open = { heading: line, parents, lines: [] };
    sections.push(open);
  }
  return sections;
}

export const isBlank = ({ text }: Line): boolean => text.trim() === "";

export const isRule = ({ text }: Line): boolean => /^ {0,3}([-*_])(?: ?\1){2,}\s*$/.test(text);

/** Without bold marks, except inside code spans. */
export const withoutBold = (text: string): string =>
  text.replace(/(`[^`]*`)|\*{2,3}/g, (_marks, span?: string) => span ?? "").trim();
