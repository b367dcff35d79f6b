import type { Answer } from "../../machines/events.js";
import type { Escalation, Finding } from "../../machines/handoff.js";
import type { Result, WorkflowState } from "../../machines/state.js";

export interface Answered<Question> {
  /** Such as B1/E1 or V2/F1. */
  reference: string;
  question: Question;
  answer: Answer;
  result: Result;
}

function answered<Question extends { id: string }>(
  { results }: WorkflowState,
  questionsOf: (result: Result) => Question[],
): Answered<Question>[] {
  return results.flatMap((result) =>
    questionsOf(result).flatMap((question) => {
      const answer = result.answers?.find(({ id }) => id === question.id);
      return answer
        ? [{ reference: `${result.name}/${question.id}`, question, answer, result }]
        : [];
    }),
  );
}

export const answeredEscalations = (state: WorkflowState): Answered<Escalation>[] =>
  answered(state, (result) => result.escalations);

export const answeredFindings = (
  state: WorkflowState,
  choice: "fix-code" | "reject",
): Answered<Finding>[] =>
  answered(state, (result) => result.findings).filter(({ answer }) => answer.choice === choice);

/** The owner's answer in words: the option's description, then the reason. */
export function answerInWords({ question, answer }: Answered<Escalation>): string {
  const option = question.options.find(({ id }) => id === answer.choice);
  const chosen = option ? `${option.id} (${option.description})` : answer.choice;
  return answer.reason ? `${chosen}: ${answer.reason}` : chosen;
}
