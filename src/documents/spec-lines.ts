import MarkdownIt from "markdown-it";
import type { Problem } from "./text.js";

/** A line of a spec, classed by the block that Markdown puts it in. */
export type Line = { number: number; text: string } & (
  | { kind: "text" }
  | { kind: "heading"; level: number; title: string }
  | { kind: "fence"; code: string }
  /** Front matter, a comment, or the underline of a heading. */
  | { kind: "hidden" }
  /** The rest of a fence. */
  | { kind: "code" }
);

// HTML blocks are off: one would swallow a heading that directly follows `<details>`.
const markdown = new MarkdownIt("commonmark", { html: false }).disable(["inline", "text_join"]);

export function readLines(text: string): { lines: Line[]; problems: Problem[] } {
  const problems: Problem[] = [];
  // A no-break space after `#` is a common slip of the keyboard, and nobody can see it.
  const source = text.replace(/^(#{1,6})\u00a0/gm, "$1 ").split("\n");
  const visible = blankComments(blankFrontMatter(source), problems);
  const lines = visible.map((line, index): Line => ({
    kind: line.trim() === "" && source[index]?.trim() ? "hidden" : "text",
    number: index + 1,
    text: line,
  }));

  const tokens = markdown.parse(visible.join("\n"), {});
  tokens.forEach(({ type, map, tag, content, markup }, index) => {
    const first = map && lines[map[0]];
    if (!first || (type !== "fence" && type !== "heading_open")) return;
    const [start, end] = map;
    lines.slice(start + 1, end).forEach((line) => {
      lines[line.number - 1] = { ...line, kind: type === "fence" ? "code" : "hidden" };
    });
    if (type === "fence") {
      lines[start] = { ...first, kind: "fence", code: content };
      const isClosed = end - start > 1 && lines[end - 1]?.text.includes(markup);
      if (!isClosed)
        problems.push({
          line: start + 1,
          message: `This code fence is never closed. End it with ${markup}, indented like its start.`,
        });
    } else if (markup.startsWith("#") || end - start === 2) {
      lines[start] = {
        ...first,
        kind: "heading",
        level: Number(tag.slice(1)),
        title: tokens[index + 1]?.content ?? "",
      };
    } else {
      // Several lines above a `---` are a paragraph and a rule to anyone who types them.
      lines
        .slice(start + 1, end - 1)
        .forEach((line) => (lines[line.number - 1] = { ...line, kind: "text" }));
    }
  });
  return { lines, problems };
}

function blankFrontMatter(lines: string[]): string[] {
  if (lines[0]?.trimEnd() !== "---" || !/^[\w-]+\s*:/.test(lines[1] ?? "")) return lines;
  const end = lines.findIndex((line, index) => index > 0 && /^(---|\.\.\.)\s*$/.test(line));
  return lines.map((line, index) => (index <= end ? "" : line));
}

/** Removes comments, but not from fences or code spans, and keeps the number of lines. */
function blankComments(lines: string[], problems: Problem[]): string[] {
  let fence: string | undefined;
  let openedAt = 0;
  const visible = lines.map((line, index) => {
    const marker = openedAt ? undefined : /^[\s>*+-]*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    if (fence || marker) {
      if (!fence) fence = marker;
      else if (marker?.startsWith(fence) && line.trimEnd().endsWith(marker)) fence = undefined;
      return line;
    }
    let kept = "";
    let inSpan: string | undefined;
    for (const part of line.split(/(<!--|-->|`+)/)) {
      if (openedAt) openedAt = part === "-->" ? 0 : openedAt;
      else if (part === "<!--" && !inSpan) openedAt = index + 1;
      else {
        if (part.startsWith("`")) inSpan = inSpan === part ? undefined : (inSpan ?? part);
        kept += part;
      }
    }
    return kept;
  });
  if (openedAt)
    problems.push({ line: openedAt, message: "This comment is never closed. End it with -->." });
  return visible;
}
