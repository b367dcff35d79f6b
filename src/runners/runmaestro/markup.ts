import { document, type Block } from "../../documents/markdown.js";
import { oneLine, printable } from "../../documents/text.js";

// RunMaestro reads a document with patterns and not as Markdown: a box or a marker counts even in a
// fence or a code span. So Markdown's own escapes are not enough for text that must stay text.

export const FINISHED_NOTE = "Ticked tasks are finished. Do not do them again.";

export interface Task {
  name: string;
  /** Lines that are quoted below the task. */
  details?: string;
  model?: { tier: "low" | "medium" | "high"; reason?: string };
  approval?: { reason: string; artifact?: string };
}

export interface AutoRunDocument {
  slug: string;
  phase: string;
  context: string;
  tasks: Task[];
  /** Markdown that follows the tasks. */
  appendix?: string;
}

/** Text in which RunMaestro finds no task, no marker and no template variable. */
export const inert = (text: string): string =>
  printable(text)
    .replaceAll("<!--", "&lt;!--")
    .replace(/\{\{([^\s{}]+)\}\}/g, "{{ $1 }}")
    .replace(/\[(?=\s*(?:[xX✓✔]\s*)?\])(?<=(?:[-*+]|\d[.)])\s*\[)/g, "\\[");

const inertLine = (text: string) => inert(oneLine(text));

/** Attributes have no escapes, so what would end one, or begin another, gives way to a look-alike. */
const attribute = (text: string) =>
  inertLine(
    text
      .replace(/(?<=tier|effort|reason|artifact)\s*=/gi, ":")
      .replaceAll('"', "”")
      .replaceAll("<", "‹")
      .replaceAll(">", "›"),
  );

function marker(name: string, attributes: Record<string, string | undefined>): string {
  const given = Object.entries(attributes).flatMap(([key, value]) =>
    value ? [`${key}="${attribute(value)}"`] : [],
  );
  return `<!-- MAESTRO:${name} ${given.join(" ")} -->`;
}

function taskBlock({ name, details, model, approval }: Task): Block {
  return [
    approval && marker("HITL", approval),
    `- [ ] ${inertLine(name)}${model ? ` ${marker("MODEL", model)}` : ""}`,
    details && inert(details.trim()).replace(/^(.?)/gm, (first) => `  >${first && " "}${first}`),
  ]
    .filter(Boolean)
    .join("\n");
}

export const headingOf = (slug: string, phase: string): string => `# ${slug}: ${phase}`;

export const renderDocument = ({
  slug,
  phase,
  context,
  tasks,
  appendix,
}: AutoRunDocument): string =>
  document(
    headingOf(slug, phase),
    `Context: ${inertLine(context)}`,
    FINISHED_NOTE,
    tasks.map(taskBlock),
    appendix && inert(appendix.trim()),
  );
