import { CodeActionKind, type CodeAction, type Range, type TextEdit } from "vscode-languageserver";
import { findChoice, type Question } from "../../machines/answers.js";
import { outlineOf } from "../documents/decision-outline.js";
import { APPROVE, SUBMIT } from "./commands.js";
import { criteriaIn } from "./criteria.js";
import type { OpenFile } from "./open-file.js";

/** Editors list actions in this order, so those that cannot be undone come last. */
export function actionsOf(file: OpenFile, { start }: Range): CodeAction[] {
  const open = file.view.openDecision(file.spec);
  const decide = (title: string, command: string): CodeAction => ({
    title,
    command: { title, command, arguments: [file.uri] },
  });
  const approve = open?.questions.length === 0 ? [decide("Approve the spec", APPROVE)] : [];

  if (!file.round) return [...renumbering(file), ...approve];
  if (open?.name !== file.round) return [];
  if (approve.length > 0) return approve;
  return [...picks(file, open.questions, start.line + 1), decide("Submit the answers", SUBMIT)];
}

const editing = ({ uri }: OpenFile, title: string, edits: TextEdit[]): CodeAction => ({
  title,
  kind: CodeActionKind.QuickFix,
  edit: { changes: { [uri]: edits } },
});

const replacing = (file: OpenFile, line: number, old: RegExp, text: string): TextEdit => ({
  range: file.rangeOf(line),
  newText: file.lineAt(line).replace(old, text),
});

function renumbering(file: OpenFile): CodeAction[] {
  const edits = criteriaIn(file).flatMap(({ id, line }, index) =>
    id === `AC${index + 1}` ? [] : replacing(file, line, /AC\d+/i, `AC${index + 1}`),
  );
  return edits.length > 0 ? [editing(file, "Renumber the criteria", edits)] : [];
}

/** For the question at the cursor, one action for each choice: it ticks that box and clears the others. */
function picks(file: OpenFile, questions: Question[], cursor: number): CodeAction[] {
  const choices = questions.flatMap((each) => each.choices.map((choice) => choice.toLowerCase()));
  const { sections, trigger } = outlineOf(file.text, new Set(choices));
  const section = sections.findLast(({ line }) => line <= cursor);
  const question = questions.find(({ id }) => id === section?.id);
  if (!section || !question || cursor === trigger?.line) return [];

  return section.boxes.flatMap((picked) => {
    const choice = findChoice(question, picked.label);
    if (!choice) return [];
    const edits = section.boxes
      .filter((box) => box === picked || box.mark)
      .map((box) => replacing(file, box.line, /\\?\[[^\]]*\]/, box === picked ? "[x]" : "[ ]"));
    return editing(file, `Answer ${question.id} with ${choice}`, edits);
  });
}
