import * as z from "zod";
import { matchAnswers, questionsOf } from "../../machines/answers.js";
import { answerSchema, type Answer } from "../../machines/events.js";
import type { Phase } from "../../machines/phases.js";
import { Refusal } from "../../machines/refusal.js";
import { undecidedResult, type Result } from "../../machines/state.js";
import { document } from "../documents/markdown.js";
import { oneLine } from "../documents/text.js";
import { onOwnersWord, ownerTool, specId } from "./owner-tool.js";
import { readSituation } from "./situation.js";

const meanings: Record<string, string> = {
  "fix-code": "send it to the builder",
  reject: "accept the code as it is",
  other: "an answer of your own",
  "revise-spec": "take the spec back to drafting",
};

const decisionTool = (subject: string, phase: Phase, choices: string) =>
  ownerTool({
    name: `maestro_resolve_${subject}`,
    label: `resolve ${subject}`,
    description: `Show the owner the answers that they gave you to all open ${subject}, in a dialog, and record them if they confirm. Never choose for them. ${choices}`,
    input: z.object({ id: specId, answers: z.array(answerSchema) }),
    async run({ id, answers: given }, call) {
      const situation = await readSituation(call.client, id);
      const { spec, state } = situation;
      const open = state.phase === phase && undecidedResult(state);
      if (!open) return { id: spec.id, summary: `No ${subject} are open.` };

      const { answers, problems } = matchAnswers(questionsOf(open), given);
      if (problems.length > 0) {
        throw new Refusal(
          "INVALID_DECISION",
          problems.join("\n"),
          "Ask the owner for what is missing, then give every answer at once.",
        );
      }
      const question = {
        title: `Record your answers to the ${subject} of ${open.name}?`,
        body: document(answers.map((answer) => answerText(open, answer))),
        accept: "Record these answers",
      };
      return onOwnersWord(call, situation, question, async () => {
        await call.client.call("decide", {
          id: spec.id,
          run: open.name,
          answers,
          env: process.env,
        });
        return "The owner's answers are recorded.";
      });
    },
  });

export const resolveEscalations = decisionTool(
  "escalations",
  "escalation-decision",
  "A choice is an option's id, other or revise-spec. The last two need the owner's reason.",
);

export const resolveFindings = decisionTool(
  "findings",
  "findings-decision",
  "A choice is fix-code, reject or revise-spec. The last two need the owner's reason.",
);

/** The question comes from the log, not from the model. Each text is one line, so none can forge another. */
function answerText({ escalations, findings }: Result, { id, choice, reason }: Answer): string {
  const escalation = escalations.find((each) => each.id === id);
  const finding = findings.find((each) => each.id === id);
  const option = escalation?.options.find((each) => each.id === choice);
  return [
    escalation && `${id}: ${oneLine(escalation.question)}`,
    finding && `${id} (${finding.severity}): ${oneLine(finding.summary)}`,
    `  Answer: ${choice} (${oneLine(option?.description ?? meanings[choice] ?? "")})`,
    option && `  Consequences: ${oneLine(option.consequences)}`,
    reason && `  Reason: ${oneLine(reason)}`,
  ]
    .filter(Boolean)
    .join("\n");
}
