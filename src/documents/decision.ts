import { findChoice, needsReason, type Question } from "../../machines/answers.js";
import type { Answer } from "../../machines/events.js";
import { isFrame, outlineOf, type Box, type Outline, type Section } from "./decision-outline.js";
import { printable, type Problem } from "./text.js";

export interface ParsedDecision {
  /** Whether the owner marked Submit or Approve. Until then nothing may follow from the file. */
  submitted: boolean;
  /** Where that box is, or the last line if it is gone. */
  line: number;
  answers: Answer[];
  problems: Problem[];
}

/** Reads the decision file `name`, such as V1. An approval has no questions. */
export function parseDecision(text: string, name: string, questions: Question[]): ParsedDecision {
  const { round, sections, trigger } = outlineFor(text, questions);
  const line = trigger?.line ?? text.trimEnd().split("\n").length;
  const decision: ParsedDecision = { submitted: !!trigger?.mark, line, answers: [], problems: [] };
  const problem = (at: number, message: string) => decision.problems.push({ line: at, message });

  if (round && round.name !== name) {
    problem(
      round.line,
      `This is the text of ${round.name}, but ${name} is the open round. Delete the file to get it afresh.`,
    );
    return decision;
  }
  if (trigger && isUnclear(trigger)) problem(trigger.line, unclearMark(trigger));

  for (const stray of sections.filter(
    ({ id }) => !questions.some((question) => question.id === id),
  )) {
    problem(stray.line, `${stray.id} is not a question of ${name}. Remove it and save again.`);
  }
  for (const question of questions) {
    const [section, repeated] = sections.filter(({ id }) => id === question.id);
    if (repeated) problem(repeated.line, `${question.id} is here twice. Keep one and save again.`);
    else if (!section)
      problem(line, `${question.id} is missing. Put it back, or delete the file to get it afresh.`);
    else {
      const read = readAnswer(section, question);
      if ("choice" in read) decision.answers.push(read);
      else decision.problems.push(read);
    }
  }
  decision.problems.sort((a, b) => a.line - b.line);
  return decision;
}

const outlineFor = (text: string, questions: Question[]): Outline =>
  outlineOf(
    text,
    new Set(questions.flatMap(({ choices }) => choices.map((choice) => choice.toLowerCase()))),
  );

const isUnclear = ({ mark, ticked }: Box) => mark !== "" && !ticked;

const unclearMark = ({ mark }: Box) =>
  `"[${printable(mark)}]" is neither ticked nor empty. Write [x] or [ ] and save again.`;

function readAnswer({ id, line, boxes, reason }: Section, question: Question): Answer | Problem {
  const unclear = boxes.find(isUnclear);
  if (unclear) return { line: unclear.line, message: unclearMark(unclear) };

  const [box, second] = boxes.filter(({ ticked }) => ticked);
  if (!box)
    return {
      line,
      message: `${id} has no box ticked. Tick one of ${question.choices.join(", ")} and save again.`,
    };
  if (second)
    return {
      line: second.line,
      message: `${id} has more than one box ticked. Leave one and save again.`,
    };

  const choice = findChoice(question, box.label);
  if (!choice)
    return {
      line: box.line,
      message: `${id} has no choice "${box.label}". Tick one of ${question.choices.join(", ")}.`,
    };

  const text = reason?.text.trim() ?? "";
  if (needsReason(id, choice) && !text) {
    const what = choice === "reject" ? "is rejected" : `is answered with ${choice}`;
    return {
      line: reason?.line ?? box.line,
      message: `${id} ${what} without a reason. Write one after "Reason:" and save again.`,
    };
  }
  return { id, choice, reason: text };
}

/** Writes a decision into its file. Whatever else the owner typed there stays. */
export function fillDecision(text: string, questions: Question[], answers: Answer[]): string {
  const lines = text.split("\n");
  const { sections, trigger } = outlineFor(text, questions);
  const edit = (line: number, change: (content: string) => string) => {
    lines[line - 1] = change(lines[line - 1] ?? "");
  };
  const mark = (box: Box, ticked: boolean) =>
    edit(box.line, (content) => content.replace(/\\?\[[^\]]*\]/, ticked ? "[x]" : "[ ]"));

  for (const { id, boxes, reason } of sections) {
    const answer = answers.find((each) => each.id === id);
    for (const box of boxes) mark(box, box.label.toLowerCase() === answer?.choice.toLowerCase());
    const draft = reason?.text.trim();
    if (reason && answer?.reason && draft !== answer.reason) {
      const safe = printable(answer.reason)
        .split("\n")
        .map((line) => (isFrame(line) ? `> ${line}` : line))
        .join("\n");
      edit(reason.end, (content) =>
        draft ? `${content}\n\nRecorded instead: ${safe}` : `${content.trimEnd()} ${safe}`,
      );
    }
  }
  if (trigger) mark(trigger, true);
  return lines.join("\n");
}
