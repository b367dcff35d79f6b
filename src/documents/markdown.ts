import { oneLine, printable } from "./text.js";

// Text from agents and specs passes through these on its way into Markdown, so that it reads as
// it was written and can never become a box, a heading, a link, an image or a comment.

/** Owners read these files raw, so only what could become markup is escaped. */
const MARKUP = new RegExp(
  [
    /(`[^`|]+`)(?!`)/, // a code span, which is kept: nothing inside one is markup
    /[`|~]|\\(?![\p{L}\p{N} ])/u,
    /(?<! )\*|\*(?! )|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/u,
    /^\[|\[(?=[ xX]\])|(?<=\])[(:[]/,
    /<(?=\S)|&(?=#?\w+;)/,
    /^[#>+=-]|#$|(?<=^\d{1,9})[.)]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gu",
);

const escapeLine = (line: string) =>
  line.replace(MARKUP, (match, span?: string) => span ?? `\\${match}`);

/** For a heading, a list item or a table cell. */
export const inline = (text: string): string => escapeLine(oneLine(text));

/** Prose as a block quote. */
export const quote = (text: string): string =>
  blockQuote(
    printable(text)
      .trim()
      .split("\n")
      .map((line) => escapeLine(line.trim()))
      .join("\n"),
  );

const blockQuote = (markdown: string): string =>
  markdown
    .split("\n")
    .map((line) => `> ${line}`.trimEnd())
    .join("\n");

const backticksAround = (text: string, least: number) =>
  "`".repeat(
    (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least),
  );

export function codeBlock(text: string, language = ""): string {
  const fence = backticksAround(text, 3);
  return `${fence}${language}\n${printable(text).replace(/\n$/, "")}\n${fence}`;
}

export function codeSpan(text: string): string {
  const ticks = backticksAround(text, 1);
  const padding = text.includes("`") ? " " : "";
  return `${ticks}${padding}${oneLine(text)}${padding}${ticks}`;
}

/** A line of prose is quoted as prose. Several lines are most often output, and keep their shape. */
export const quoteEvidence = (text: string): string =>
  text.trim().includes("\n") ? blockQuote(codeBlock(text.trim(), "text")) : quote(text);

export type Block = string | false | null | undefined | Block[];

const flatten = (block: Block): string[] =>
  Array.isArray(block) ? block.flatMap(flatten) : block ? [block] : [];

/** Joins blocks into a document, leaving out the empty ones. */
export const document = (...blocks: Block[]): string => `${flatten(blocks).join("\n\n")}\n`;

/** A heading with its blocks, or nothing where there are none. */
export const section = (heading: string, ...blocks: Block[]): Block =>
  flatten(blocks).length > 0 && [heading, blocks];

export const bullets = (items: string[]): string => items.map((item) => `- ${item}`).join("\n");
