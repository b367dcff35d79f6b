import type { Criterion } from "../../machines/contract.js";
import type { Line } from "./spec-lines.js";
import { placeholders } from "./spec-template.js";
import type { Problem } from "./text.js";

export interface Remarks {
  problems: Problem[];
  warnings: Problem[];
}

interface Label {
  name: string;
  line: number;
  /** The prose after the label, and the fenced blocks among it. */
  text: string;
  fences: string[];
}

const NAMES = "probe|expected\\s+result|breakage|fails\\s+by";
const LABEL = new RegExp(
  `^[\\s>]*(?:(?:[-*+•]|\\d+[.)])\\s+)?[*_]{0,3}(${NAMES})[*_]{0,3}\\s*(?:[:：](?:[*_]{1,3}(?=\\s|\`|$))?(.*))?$`,
  "is",
);
const LIST_ITEM = /^(\s*)(?:[-*+•]|\d+[.)])\s/;
const CODE_SPAN = /^(`+)(?!`)(.+?)(?<!`)\1$/s;

export function readCriterion(
  id: string,
  title: string,
  headingLine: number,
  lines: Line[],
  remarks: Remarks,
): Criterion {
  const body = lines
    .filter(({ kind }) => kind !== "hidden")
    .map(({ text }) => text.trimEnd())
    .join("\n")
    .trim();
  const problem = (line: number, message: string) =>
    remarks.problems.push({ line, message: `${id} ${message}` });

  if (!title) problem(headingLine, "has no title. Write one after the colon.");
  if (!body) problem(headingLine, "has no text. Say what must be true, and how to see it.");
  else if (
    Object.values(placeholders).some((text) => body.includes(text) || title.includes(text))
  ) {
    problem(
      headingLine,
      "still has the template's placeholder. Replace each <…> with your own words.",
    );
  }

  const labels = new Map<string, Label>();
  for (const label of readLabels(lines)) {
    if (!labels.has(label.name)) labels.set(label.name, label);
    else if (label.name === "probe")
      problem(label.line, "has a second Probe. Keep one, or split the criterion in two.");
  }

  const failsBy = labels.get("fails by");
  const failsByCompile = !!failsBy && isWord(failsBy.text, "compile");
  if (failsBy && !failsByCompile)
    problem(
      failsBy.line,
      'has an unknown "Fails by". Write "Fails by: compile", or remove the line.',
    );

  const probe = probeOf(labels.get("probe"), (line, message) =>
    remarks.warnings.push({ line, message: `${id} ${message}` }),
  );
  const written = labels.get("breakage");
  const breakage = (written && [written.text, ...written.fences].join("\n").trim()) || null;
  if (!breakage && body && probe.kind !== "manual") {
    remarks.warnings.push({
      line: headingLine,
      message: `${id} has no Breakage, so the agents will choose one.`,
    });
  }
  return { id, title, body, probe, breakage, failsByCompile };
}

const isWord = (text: string, word: string) => text.replace(/[`*_.\s]/g, "").toLowerCase() === word;

function probeOf(
  label: Label | undefined,
  warn: (line: number, message: string) => void,
): Criterion["probe"] {
  if (!label) return { kind: "prose" };
  const { text, fences, line } = label;
  if (fences.length === 0 && isWord(text, "manual")) return { kind: "manual" };

  const command =
    (fences.length === 1 && !text ? fences[0] : fences.length === 0 && soleSpan(text)) || "";
  if (command.trim()) return { kind: "fixed", command: command.trim() };
  if (soleSpan(text.replace(/[.,;。]$/, ""))) {
    warn(
      line,
      "has punctuation after its command, so the probe is prose. Remove it to fix the command.",
    );
  }
  return { kind: "prose" };
}

function soleSpan(text: string): string | undefined {
  const [, ticks = "", code] = CODE_SPAN.exec(text) ?? [];
  return code?.split(/[^`]+/).includes(ticks) ? undefined : code?.replace(/\s*\n\s*/g, " ");
}

/** A label's value runs on to the next label, list item or paragraph, and takes in a fence below it. */
function readLabels(lines: Line[]): Label[] {
  const labels: Label[] = [];
  let open: Label | undefined;
  let indent = 0;
  let afterBlank = false;

  for (const line of lines) {
    if (line.kind === "hidden" || line.kind === "code") continue;
    const isEmpty = !!open && !open.text && open.fences.length === 0;
    const isIndented = line.text.search(/\S/) > indent;
    const match =
      line.kind === "fence"
        ? null
        : LABEL.exec(line.kind === "heading" ? line.title : line.text.trimEnd());

    if (match) {
      const name = (match[1] ?? "").toLowerCase().replace(/\s+/, " ");
      open = { name, line: line.number, text: match[2]?.trim() ?? "", fences: [] };
      indent = line.text.search(/\S/);
      labels.push(open);
    } else if (line.text.trim() === "") {
      afterBlank = true;
      continue;
    } else if (
      line.kind === "heading" ||
      (!isEmpty && !isIndented && (afterBlank || LIST_ITEM.test(line.text)))
    ) {
      open = undefined;
    } else if (line.kind === "fence") {
      open?.fences.push(line.code);
    } else if (open) {
      const text = isEmpty ? line.text.replace(LIST_ITEM, "") : line.text;
      open.text += `${open.text && "\n"}${text.trim()}`;
    }
    afterBlank = false;
  }
  return labels;
}
