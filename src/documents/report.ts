import type { Criterion } from "../../machines/contract.js";
import { verdictOf, type Proof } from "../../machines/evidence.js";
import type { Edit } from "../../machines/handoff.js";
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
import { duration, shorten, spending } from "./text.js";

const EDIT_LENGTH = 2000;

/** The result of a spec, fit to be the body of a pull request. It is derived from the log alone. */
export function renderReport(specId: string, state: WorkflowState): string {
  const builds = state.results.filter(({ role }) => role === "builder");
  const summaries = builds
    .filter(({ outcome }) => outcome === "done")
    .map(({ run }) => run?.handoff?.summary ?? "");
  return document(
    `# ${inline(state.title ?? specId)}`,
    state.phase !== "candidate-ready" &&
      `**This spec is ${state.phase}, so the report is not final.**`,
    [...new Set(summaries)].map(quote),
    bullets(facts(specId, state)),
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
      bullets(
        state.changes.map(
          ({ path, before, after }) =>
            `${codeSpan(path)}${before ? (after ? "" : " (deleted)") : " (new)"}`,
        ),
      ),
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
    section(
      "## Builder notes",
      bullets([...new Set(builds.flatMap(({ run }) => run?.handoff?.notes ?? []))].map(inline)),
    ),
    section("## Simplifier", simplifierBlocks(latestResult(state, "simplifier"))),
    section("## Runs", runsTable(state.results)),
  );
}

function facts(specId: string, { branch, evidence, spent }: WorkflowState): string[] {
  return [
    `Spec: ${codeSpan(specId)}`,
    `Branch: ${branch ? codeSpan(branch) : "none"}`,
    `Commit: ${evidence?.commit ? codeSpan(evidence.commit) : "none held the product when it was proven"}`,
    `Time in runs: ${duration(spent.runMs)}`,
    `Cost: ${spent.tokens > 0 ? spending(spent) : "not reported by the agents"}`,
  ];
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
      cell(id, "builder"),
      cell(id, "verifier"),
      cell(id, "cross"),
    ]),
  );
}

const proofTitles = {
  builder: "Builder",
  verifier: "Verifier",
  cross: "Cross (the verifier's breakage, the builder's probe)",
};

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
            codeBlock(proof.breakage.map(asDiff).join("\n"), "diff"),
          ],
      ]),
  ];
}

function asDiff({ file, find, replace, content }: Edit): string {
  const signed = (sign: string, text = "") =>
    text
      ? shorten(text.replace(/\n$/, ""), EDIT_LENGTH)
          .split("\n")
          .map((line) => `${sign}${line}`)
      : [];
  const what = find === undefined ? (content === undefined ? " (deleted)" : " (whole file)") : "";
  return [`@@ ${file}${what} @@`, ...signed("-", find), ...signed("+", replace ?? content)].join(
    "\n",
  );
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

const runsTable = (results: Result[]): Block =>
  table(
    ["Run", "Agent", "Attempts", "Time", "Cost"],
    results.flatMap(({ name, role, run, endedAt, usage }) =>
      run
        ? [
            [
              `${name} ${role}`,
              inline([run.agent, run.model].filter(Boolean).join(", ")),
              String(run.attempt),
              duration(Date.parse(endedAt) - Date.parse(run.startedAt)),
              usage ? spending(usage) : "–",
            ],
          ]
        : [],
    ),
  );
