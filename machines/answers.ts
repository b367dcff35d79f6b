import type { Answer } from "./events.js";
import type { Escalation, Finding } from "./handoff.js";

export interface Question {
  id: string;
  choices: string[];
}

export function questionsOf(result: {
  escalations: Escalation[];
  findings: Finding[];
}): Question[] {
  return [
    ...result.escalations.map(({ id, options }) => ({
      id,
      choices: [...options.map((option) => option.id), "other", "revise-spec"],
    })),
    ...result.findings.map(({ id }) => ({ id, choices: ["fix-code", "reject", "revise-spec"] })),
  ];
}

/** A builder may name an option `reject`; only a finding's needs a reason. */
export const needsReason = (id: string, choice: string): boolean =>
  choice === "other" || choice === "revise-spec" || (choice === "reject" && id.startsWith("F"));

export const findChoice = (question: Question, typed: string): string | undefined =>
  question.choices.find((choice) => choice.toLowerCase() === typed.toLowerCase());

/** Puts a batch in the order and spelling of its questions. It may be taken only without problems. */
export function matchAnswers(
  questions: Question[],
  given: Answer[],
): { answers: Answer[]; problems: string[] } {
  const answers: Answer[] = [];
  const problems = given
    .filter(({ id }) => !questions.some((question) => question.id === id.toUpperCase()))
    .map(({ id }) => `${id} is not an open question.`);

  for (const question of questions) {
    const { id, choices } = question;
    const [answer, another] = given.filter((each) => each.id.toUpperCase() === id);
    const choice = answer && findChoice(question, answer.choice);
    const reason = answer?.reason.trim() ?? "";
    if (!answer) problems.push(`${id} has no answer. Choose one of ${choices.join(", ")}.`);
    else if (another) problems.push(`${id} is answered twice.`);
    else if (!choice)
      problems.push(`${id} has no choice "${answer.choice}". Choose one of ${choices.join(", ")}.`);
    else if (needsReason(id, choice) && !reason)
      problems.push(`${id} needs a reason for ${choice}.`);
    else answers.push({ id, choice, reason });
  }
  return { answers, problems };
}
