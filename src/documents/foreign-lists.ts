import { isBlank, isRule, withoutBold, type Section } from "./foreign-outline.js";
import type { Line } from "./spec-lines.js";

export interface Item {
  /** As it was written, such as `3.` or `-`. */
  marker: string;
  /** The length of all before its text. */
  offset: number;
  lines: Line[];
}

export interface List {
  items: Item[];
  isNumbered: boolean;
  /** The lines such as `**Acceptance Scenarios**:` between it and the list before. */
  labels: string[];
}

const ITEM =
  /^(\s*)(?:([-*+•]|\d{1,3}(?:\.\d{1,3})*[.)]|\d{1,3}(?:\.\d{1,3})+)\s+|(\d{1,3}[．、）])\s*)(?=\S)/u;
const BOLD_LINE = /^(\*\*|__)[^*_]+\1\s*(?:[*_]?[(（][^)）]*[)）][*_]?)?\s*[:：]?$/;
const BOLD_LEAD = /^(\*\*|__)[^*_]+(?:[:：]\1|\1 ?[:：])/;

export const indentOf = ({ text }: Line): number =>
  (/^[ \t]*/.exec(text)?.[0] ?? "").replaceAll("\t", "    ").length;

/** Whether a line begins like `**User Story:** …`. */
export const hasBoldLead = ({ kind, text }: Line): boolean =>
  kind === "text" && BOLD_LEAD.test(text);

/**
 * The outermost lists of a section. They are read line by line, because people indent the details
 * of a numbered item by two spaces or none, which Markdown takes for the end of the list.
 */
export function listsOf({ lines }: Section, isLabel: (text: string) => boolean): List[] {
  const lists: List[] = [];
  let open: (List & { indent: number }) | undefined;
  let labels: string[] = [];
  let gap: Line[] = [];

  for (const line of lines) {
    if (isBlank(line) && line.kind !== "code") {
      gap.push(line);
      continue;
    }
    const isText = line.kind === "text";
    const text = line.text.trim();
    const [lead, , spaced, tight] = (isText && !isRule(line) && ITEM.exec(line.text)) || [];
    const marker = spaced ?? tight;
    const isNumbered = /\d/.test(marker ?? "");
    const isOuter = !open || indentOf(line) <= open.indent + 1;
    const isAside = BOLD_LINE.test(text) || hasBoldLead(line) || isLabel(withoutBold(text));
    const item = open?.items.at(-1);

    if (lead && marker && isOuter && isLabel(withoutBold(line.text.slice(lead.length)))) {
      // The label is itself an item, and its list is nested in it.
      labels.push(withoutBold(line.text.slice(lead.length)));
      open = undefined;
    } else if (
      lead &&
      marker &&
      isOuter &&
      (isNumbered || !open?.isNumbered || indentOf(line) < open.indent)
    ) {
      if (open?.isNumbered !== isNumbered || indentOf(line) < open.indent - 1) {
        open = { items: [], isNumbered, labels, indent: indentOf(line) };
        lists.push(open);
        labels = [];
      }
      open.items.push({ marker, offset: lead.length, lines: [line] });
    } else if (
      item &&
      (!isText || !isOuter || marker || (gap.length === 0 && !isRule(line) && !isAside))
    ) {
      for (const each of [...gap, line]) item.lines.push(each);
    } else {
      open = undefined;
      if (isText && (isAside || /[:：]$/.test(text))) labels.push(withoutBold(text));
    }
    gap = [];
  }
  return lists;
}
