import { needsReason } from "../../machines/answers.js";
import type { Answer } from "../../machines/events.js";
import type { Escalation, Finding } from "../../machines/handoff.js";
import { Refusal } from "../../machines/refusal.js";
import { undecidedResult } from "../../machines/state.js";
import type { Project } from "../config/project.js";
import { ProjectView } from "../daemon/view/project-view.js";
import { isOpen, isUndecided } from "../daemon/view/queries.js";
import { oneLine } from "../documents/text.js";
import { questionsFile } from "../store/decision-files.js";
import { confirm, select, tell, text } from "./prompts.js";

const REVISE = { value: "revise-spec", hint: "take the spec back to drafting" };

/** Walks the owner through the open questions. Without answers in the result, the file is submitted. */
export async function askOwner(
  project: Project,
  id: string | undefined,
): Promise<{ id: string; run?: string; answers?: Answer[] }> {
  const spec = new ProjectView(project).store.find(id, isUndecided, isOpen);
  const [open, file] = [undecidedResult(spec.state), questionsFile(spec)];
  if (!open || !file) return { id: spec.id };

  const saved = file.read();
  if (
    saved?.problems.length === 0 &&
    (await confirm(`Submit the answers in ${file.label}: ${inWords(saved.answers)}?`, true))
  )
    return { id: spec.id };

  const answers: Answer[] = [];
  for (const escalation of open.escalations)
    answers.push(await withReason(escalation.id, await askEscalation(escalation)));
  for (const finding of open.findings)
    answers.push(await withReason(finding.id, await askFinding(finding)));
  if (await confirm(`Record ${inWords(answers)}?`, true))
    return { id: spec.id, run: open.name, answers };
  throw new Refusal(
    "INVALID_DECISION",
    "Nothing was recorded.",
    `Run \`maestro decide\` again, or answer in ${file.label}.`,
  );
}

const inWords = (answers: Answer[]) => answers.map(({ id, choice }) => `${id}=${choice}`).join(" ");

function askEscalation({
  id,
  question,
  context,
  options,
  recommendation,
}: Escalation): Promise<string> {
  const described = options.map(
    (option) =>
      `${option.id}: ${option.description}\n   ${option.consequences} Next: ${option.nextStep}`,
  );
  const advice = recommendation
    ? [`Recommended: ${recommendation.optionId}. ${recommendation.reason}`]
    : [];
  tell([`${id}: ${question}`, context, ...described, ...advice].join("\n\n"));
  const choices = options.map((option) => ({
    value: option.id,
    hint: oneLine(option.description),
  }));
  return select(`Your answer to ${id}`, [
    ...choices,
    { value: "other", hint: "an answer of your own" },
    REVISE,
  ]);
}

function askFinding({
  id,
  summary,
  severity,
  acceptanceCriterion,
  evidence,
}: Finding): Promise<string> {
  const about = [severity, acceptanceCriterion].filter(Boolean).join(", ");
  tell(
    [
      `${id} (${about}): ${summary}`,
      ...evidence.map(({ source, observation }) => `${source}:\n${observation}`),
    ].join("\n\n"),
  );
  return select(`Your answer to ${id}`, [
    { value: "fix-code", hint: "send it to the builder" },
    { value: "reject", hint: "accept the code as it is" },
    REVISE,
  ]);
}

async function withReason(id: string, choice: string): Promise<Answer> {
  const required = needsReason(id, choice);
  return {
    id,
    choice,
    reason: await text(required ? "Your reason" : "Anything to add? (Enter for nothing)", {
      required,
    }),
  };
}
