import type { Criterion } from "../../machines/contract.js";
import type { Proof } from "../../machines/evidence.js";
import { verdictOf } from "../../machines/verdicts.js";
import { criteriaOf, latestResult, type Result, type WorkflowState } from "../../machines/state.js";
import { answeredEscalations, answeredFindings, answerInWords } from "./history.js";
import {
  bullets,
  codeBlock,
  codeSpan,
  document,
  inline,
  quote,
  section,
  type Block,
} from "./markdown.js";
import {
  builderNotes,
  changedFiles,
  diffLines,
  keyFacts,
  proofSources,
  proofTitles,
  RUN_COLUMNS,
  runRows,
  summaries,
} from "./report-parts.js";

/** The result of a spec, fit to be the body of a pull request. It is derived from the log alone. */
export function renderReport(specId: string, state: WorkflowState): string {
  return document(
    `# ${inline(state.title ?? specId)}`,
    state.phase !== "candidate-ready" &&
      `**This spec is ${state.phase}, so the report is not final.**`,
    summaries(state).map(quote),
    bullets(
      keyFacts(specId, state).map(
        ({ name, value, isCode }) => `${name}: ${isCode ? codeSpan(value) : value}`,
      ),
    ),
    section(
      "## Criteria",
      criteriaTable(state),
      criteriaOf(state).map((criterion) =>
        criterionBlocks(criterion, state.evidence?.proofs ?? []),
      ),
    ),
    section(
      "## Checks",
      bullets(
        (state.evidence?.checks ?? []).map(
          ({ command, exitCode }) =>
            `${codeSpan(command)} ${exitCode === 0 ? "passed" : "**failed**"}`,
        ),
      ),
    ),
    section(
      "## Changed files",
      bullets(changedFiles(state).map(({ path, note }) => codeSpan(path) + note)),
    ),
    section(
      "## Changes to existing tests, and other points to review",
      bullets((state.evidence?.remarks ?? []).map(inline)),
    ),
    section(
      "## Decisions",
      answeredEscalations(state).map((item) => [
        `**${item.reference}**: ${inline(item.question.question)}`,
        quote(answerInWords(item)),
      ]),
    ),
    section(
      "## Findings sent back to the builder",
      bullets(
        answeredFindings(state, "fix-code").map(
          ({ reference, question }) => `**${reference}**: ${inline(question.summary)}`,
        ),
      ),
    ),
    section(
      "## Rejected findings",
      answeredFindings(state, "reject").map(({ reference, question, answer }) => [
        `**${reference}** (${question.severity}): ${inline(question.summary)}`,
        quote(answer.reason),
      ]),
    ),
    section("## Builder notes", bullets(builderNotes(state).map(inline))),
    section("## Simplifier", simplifierBlocks(latestResult(state, "simplifier"))),
    section(
      "## Runs",
      table(
        RUN_COLUMNS,
        runRows(state).map((cells) => cells.map(inline)),
      ),
    ),
  );
}

function table(head: string[], rows: string[][]): Block {
  return (
    rows.length > 0 &&
    [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n")
  );
}

function criteriaTable(state: WorkflowState): Block {
  const proofs = state.evidence?.proofs ?? [];
  const cell = (id: string, from: Proof["source"]) =>
    proofs.find(({ criterion, source }) => criterion === id && source === from)?.verdict ?? "–";
  return table(
    ["Criterion", "Verdict", "Builder", "Verifier", "Cross"],
    criteriaOf(state).map(({ id, title }) => [
      `${id}: ${inline(title)}`,
      `**${verdictOf(id, proofs)}**`,
      ...proofSources.map((source) => cell(id, source)),
    ]),
  );
}

function criterionBlocks({ id, title, breakage, probe }: Criterion, proofs: Proof[]): Block {
  return [
    `### ${id}: ${inline(title)}`,
    probe.kind !== "manual" &&
      `Approved breakage: ${breakage ? inline(breakage) : "none; the agents chose."}`,
    proofs
      .filter(({ criterion }) => criterion === id)
      .map((proof) => [
        `**${proofTitles[proof.source]}: ${proof.verdict}.** ${inline(proof.reason)}`,
        proof.source !== "cross" &&
          proof.probe !== null && [
            codeBlock(proof.probe, "sh"),
            codeBlock(proof.breakage.flatMap(diffLines).join("\n"), "diff"),
          ],
      ]),
  ];
}

function simplifierBlocks(result: Result | undefined): Block {
  if (!result) return null;
  if (result.outcome === "done") return quote(result.run?.handoff?.summary ?? "");
  return [
    result.outcome === "undone"
      ? "Its edits were undone; the verified candidate stands."
      : "It was skipped.",
    quote(result.reason ?? ""),
  ];
}
