import type { Escalation, Finding } from "../../machines/handoff.js";
import type { Result } from "../../machines/state.js";
import { document, inline, quote, quoteEvidence, type Block } from "./markdown.js";
import { oneLine, shorten } from "./text.js";

const HEADING_LENGTH = 200;

export const renderApproval = (name: string): string =>
  document(
    `# ${name}: approve the contract`,
    name !== "A1" &&
      "The contract needs your approval again. Open escalations and findings become history, and the builder starts anew. To keep the phase after an edit that leaves the criteria alone, run `maestro approve --keep` instead.",
    "Read [spec.md](../spec.md), then put an x in the box and save. Your approval covers exactly the text that is saved at that moment, with `proposal.md`, `design.md` and `prototypes/`.",
    "- [ ] Approve",
  );

/** The file in which the owner answers a run's escalations or findings. */
export function renderQuestions({
  name,
  escalations,
  findings,
}: Pick<Result, "name" | "escalations" | "findings">): string {
  const isEscalation = escalations.length > 0;
  return document(
    `# ${name}: ${isEscalation ? "questions about the build" : "findings from the verification"}`,
    "Put an x in one box for each, then in Submit, and save. Nothing happens before that.",
    isEscalation
      ? "`other` is an answer of your own, and `revise-spec` takes the spec back to drafting. Both need a reason."
      : "`fix-code` sends the finding to the builder, `reject` accepts the code as it is, and `revise-spec` takes the spec back to drafting. The last two need a reason.",
    escalations.map(escalationBlocks),
    findings.map(findingBlocks),
    "## Done?",
    "- [ ] Submit",
  );
}

/** A question too long for a heading is also quoted whole. */
const heading = (id: string, text: string): Block => [
  `## ${id}: ${inline(shorten(oneLine(text), HEADING_LENGTH))}`,
  oneLine(text).length > HEADING_LENGTH && quote(text),
];

function escalationBlocks({ id, question, context, options, recommendation }: Escalation): Block {
  const boxes = options.map((option) =>
    [
      `- [ ] ${option.id}: ${inline(option.description)}`,
      `  > Consequences: ${inline(option.consequences)}`,
      "  >",
      `  > Next step: ${inline(option.nextStep)}`,
    ].join("\n"),
  );
  return [
    heading(id, question),
    quoteEvidence(context),
    recommendation && quote(`Recommended: ${recommendation.optionId}. ${recommendation.reason}`),
    [...boxes, "- [ ] other", "- [ ] revise-spec"].join("\n"),
    "Reason:",
  ];
}

function findingBlocks({
  id,
  summary,
  acceptanceCriterion,
  severity,
  confidence,
  evidence,
}: Finding): Block {
  return [
    heading(id, summary),
    quote(
      `${acceptanceCriterion ?? "No single criterion"}; ${severity} severity; ${Math.round(confidence * 100)}% confidence`,
    ),
    evidence.map(
      ({ source, observation }) => `> ${inline(source)}:\n>\n${quoteEvidence(observation)}`,
    ),
    "- [ ] fix-code\n- [ ] reject\n- [ ] revise-spec",
    "Reason:",
  ];
}
