/** The headings, boxes and reasons of a decision file, before anything is made of them. */
export interface Outline {
  /** The round that the title names, such as V1. */
  round: { name: string; line: number } | null;
  sections: Section[];
  /** The Submit or Approve box. */
  trigger: Box | null;
}

export interface Section {
  id: string;
  line: number;
  boxes: Box[];
  /** `line` holds the label, and `end` is the last line of the text. */
  reason: { line: number; end: number; text: string } | null;
}

export interface Box {
  line: number;
  label: string;
  /** What stands between the brackets. */
  mark: string;
  ticked: boolean;
}

const ROUND = /^ {0,3}#+\s*[*_]*([ABV]\d+)\b/i;
const QUESTION = /^ {0,3}#+\s*[*_]*([EF]\d+)[*_]*\s*(?:[:：]|$)/i;
const DONE = /^ {0,3}#+\s*[*_]*done[?？]?[*_]*$/i;
const BOX = /^\s*(?:(?:[-*+•]|\d+[.)])\s*)?\\?\[([^\]]{0,4}?)\\?\]\s*[*_`]*([\w\\-]+)/;
const REASON = /^\s*(?:[-*+]\s+)?[*_]{0,3}reason[*_]{0,3}\s?[:：](?:[*_]{1,3}(?=\s|$))?(.*)$/is;
const TICK = /^[xXｘＸхХ×✓✔✅☑]\ufe0f?$/u;

/** Whether a line would be read as part of the file's frame, were it written in a reason. */
export const isFrame = (line: string): boolean =>
  [QUESTION, DONE, BOX].some((pattern) => pattern.test(line.trimEnd()));

/**
 * Reads line by line, because people type `-[x]` and `[ x]`, which Markdown does not take for
 * boxes. Quoted lines never match, and all text from agents is quoted or escaped.
 */
export function outlineOf(text: string, choices: ReadonlySet<string>): Outline {
  const outline: Outline = { round: null, sections: [], trigger: null };
  let section: Section | undefined;
  let reason: Section["reason"] = null;

  text.split("\n").forEach((whole, index) => {
    const content = whole.trimEnd();
    const line = index + 1;
    const question = QUESTION.exec(content)?.[1];
    const box = boxOf(content, line);
    const round = outline.round || section ? undefined : ROUND.exec(content)?.[1];

    if (round) outline.round = { name: round.toUpperCase(), line };
    else if (question) {
      section = { id: question.toUpperCase(), line, boxes: [], reason: null };
      outline.sections.push(section);
      reason = null;
    } else if (DONE.test(content)) reason = null;
    else if (
      box &&
      /^(submit|approve)$/i.test(box.label) &&
      !choices.has(box.label.toLowerCase())
    ) {
      outline.trigger = outline.trigger?.ticked ? outline.trigger : box;
      reason = null;
    } else if (box && (!reason || choices.has(box.label.toLowerCase()))) section?.boxes.push(box);
    else if (reason) {
      reason.text += `\n${content}`;
      if (content) reason.end = line;
    } else if (section) {
      const first = REASON.exec(content)?.[1];
      if (first !== undefined) reason = section.reason = { line, end: line, text: first };
    }
  });
  return outline;
}

function boxOf(content: string, line: number): Box | undefined {
  const [, inside, label] = BOX.exec(content) ?? [];
  if (inside === undefined || label === undefined) return undefined;
  const mark = inside.trim();
  return {
    line,
    mark,
    ticked: TICK.test(mark),
    label: label.replaceAll("\\", "").replace(/[_-]+$/, ""),
  };
}
