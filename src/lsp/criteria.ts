import {
  SymbolKind,
  type CodeLens,
  type DocumentSymbol,
  type Hover,
  type Position,
} from "vscode-languageserver";
import type { Criterion } from "../../machines/contract.js";
import { verdictOf } from "../../machines/verdicts.js";
import { criteriaOf } from "../../machines/state.js";
import { readLines } from "../documents/spec-lines.js";
import { parseSpec } from "../documents/spec.js";
import { oneLine } from "../documents/text.js";
import type { OpenFile } from "./open-file.js";

export const criteriaIn = (file: OpenFile) => (file.round ? [] : parseSpec(file.text).criteria);

export function symbolsOf(file: OpenFile): DocumentSymbol[] {
  const criteria = criteriaIn(file);
  const { lines } = readLines(file.text);
  const headings = lines.filter((line) => line.kind === "heading");
  return criteria.map(({ id, title, line }, index) => {
    const level = headings.find(({ number }) => number === line)?.level ?? 0;
    const next = headings.find(
      (each) =>
        each.number > line && (each.level <= level || each.number === criteria[index + 1]?.line),
    );
    const heading = file.rangeOf(line);
    return {
      name: `${id}: ${title}`.trim(),
      kind: SymbolKind.Event,
      range: { start: heading.start, end: file.rangeOf(next ? next.number - 1 : lines.length).end },
      selectionRange: heading,
    };
  });
}

export const lensesOf = (file: OpenFile): CodeLens[] =>
  criteriaIn(file).map((criterion) => ({
    range: file.rangeOf(criterion.line),
    command: { title: standingOf(file, criterion).verdict, command: "" },
  }));

/** The verdict with its reasons. It is plain text, since a reason may be an agent's observation. */
export function hoverOf(file: OpenFile, { line }: Position): Hover | null {
  const criterion = criteriaIn(file).find((each) => each.line === line + 1);
  if (!criterion) return null;
  const { verdict, proofs } = standingOf(file, criterion);
  const reasons = proofs.map((each) => `${each.source}: ${each.verdict}. ${oneLine(each.reason)}`);
  return {
    contents: { kind: "plaintext", value: [`${criterion.id}: ${verdict}`, ...reasons].join("\n") },
  };
}

/** A verdict is about the approved text, so a criterion that has been edited since has none. */
function standingOf({ spec: { state } }: OpenFile, { id, title, body }: Criterion) {
  if (state.phase === "drafting-spec") return { verdict: "unproven", proofs: [] };
  const approved = criteriaOf(state).find((each) => each.id === id);
  if (approved?.title !== title || approved.body !== body)
    return { verdict: "changed since approval", proofs: [] };
  const proofs = (state.evidence?.proofs ?? []).filter(({ criterion }) => criterion === id);
  return { verdict: verdictOf(id, proofs), proofs };
}
