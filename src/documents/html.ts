import { printable } from "./text.js";

/** Markup that was built here. Only this class passes into a page unescaped. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | false | null | undefined | Content[];

export const escapeMarkup = (text: string): string =>
  printable(text).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join("");
  return content || content === 0 ? escapeMarkup(String(content)) : "";
}

/** An element from a name such as `td.proven`. Whatever else it is given is text. */
export function element(name: string, ...contents: Content[]): Html {
  const [tag, ...classes] = name.split(".");
  const attribute = classes.length > 0 ? ` class="${escapeMarkup(classes.join(" "))}"` : "";
  return new Html(`<${tag}${attribute}>${markupOf(contents)}</${tag}>`);
}
