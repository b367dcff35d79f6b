import type { Criterion } from "../../machines/contract.js";
import type { Evidence } from "../../machines/evidence.js";
import type { Role } from "../../machines/handoff.js";
import { describeShortfalls } from "../../machines/shortfalls.js";
import { criteriaOf, latestResult, type Run, type WorkflowState } from "../../machines/state.js";
import { answeredEscalations, answeredFindings, answerInWords } from "./history.js";
import {
  bullets,
  codeBlock,
  codeSpan,
  document,
  inline,
  quote,
  quoteEvidence,
  section,
  type Block,
} from "./markdown.js";

/** What one agent is told about its run. The role's standing instructions are in `agents/`. */
export function renderBrief(
  state: WorkflowState,
  run: Run,
  specId: string,
  specFolder: string,
): string {
  const { role, briefing } = run;
  return document(
    `# Brief for the ${role}: ${inline(state.title ?? specId)}`,
    `Spec ${specId}, run ${run.name}, attempt ${run.attempt} of ${run.maxAttempts}.`,
    section("## The contract", contractBlocks(state, specFolder)),
    section("## Criteria", bullets(criteriaOf(state).map(criterionLine))),
    section(
      "## The project's rules",
      briefing.agentsFiles.length > 0 &&
        `Read and follow: ${briefing.agentsFiles.map(codeSpan).join(", ")}`,
    ),
    section("## Checks that must pass", bullets(briefing.checks.map(codeSpan))),
    section("## The owner's note on reopening", state.note && quote(state.note)),
    section("## Escalations that the owner answered", escalationBlocks(state)),
    section(
      role === "builder" ? "## Findings to fix" : "## Findings that the builder was told to fix",
      role !== "simplifier" && fixBlocks(state, role),
    ),
    section(
      "## Findings that the owner rejected: do not fix or report them again",
      rejectedBlocks(state),
    ),
    section(
      "## Files that this spec changed",
      role === "verifier" &&
        bullets(
          state.changes.map(({ path, after }) => `${codeSpan(path)}${after ? "" : " (deleted)"}`),
        ),
    ),
    section(
      "## Worth a close look",
      role === "verifier" && bullets((state.evidence?.remarks ?? []).map(inline)),
    ),
    role === "simplifier" && simplifierBlocks(state, briefing.files),
    renderLastAttempt(state, run),
  );
}

/** Why the previous attempt did not hold up; empty when there was none. */
export function renderLastAttempt(state: WorkflowState, run: Run): string {
  const earlier = latestResult(state, "builder");
  const wasUnproven =
    run.role === "builder" &&
    earlier?.outcome === "escalated" &&
    earlier.approval === state.approval?.name;
  const evidence = run.rejected.at(-1)?.evidence ?? (wasUnproven ? earlier.evidence : null);
  if (!evidence) return "";
  return document(
    "## The last attempt did not hold up",
    "Maestro ran the proofs itself, and saw this. Mend the cause, then submit a whole handoff again.",
    describeShortfalls(run.role === "verifier" ? withoutBuilder(evidence) : evidence).map((text) =>
      codeBlock(text, "text"),
    ),
  ).trimEnd();
}

/** The verifier must not learn the builder's probes or breakages, even from their output. */
const withoutBuilder = (evidence: Evidence): Evidence => ({
  ...evidence,
  checks: [],
  proofs: evidence.proofs.flatMap((proof) => {
    if (proof.source !== "cross") return proof.source === "verifier" ? [proof] : [];
    const { criterion, source, verdict, breakage } = proof;
    return [
      {
        criterion,
        source,
        verdict,
        breakage,
        probe: null,
        reason: `Against the builder's probe: ${proof.reason}`,
      },
    ];
  }),
});

function contractBlocks({ approval }: WorkflowState, specFolder: string): Block {
  return (approval?.contract.files ?? []).map(({ path, text }) =>
    text === undefined
      ? `Also approved: ${codeSpan(`${specFolder}/${path}`)}`
      : [`${codeSpan(`${specFolder}/${path}`)}, as approved:`, codeBlock(text, "markdown")],
  );
}

function criterionLine({ id, title, probe, breakage, failsByCompile }: Criterion): string {
  const how = {
    fixed: "The probe is fixed by the contract: leave `probe` out.",
    manual: "Manual: give an `observation`.",
    prose: "Bind your own `probe` command.",
  }[probe.kind];
  const fault = breakage ? `Breakage: ${inline(breakage)}` : "Choose the breakage.";
  return [
    `${id}: ${inline(title)}.`,
    how,
    probe.kind !== "manual" && fault,
    failsByCompile && "(A compile or import error counts as failing.)",
  ]
    .filter(Boolean)
    .join(" ");
}

function escalationBlocks(state: WorkflowState): Block {
  return answeredEscalations(state).map((item) => [
    `### ${item.reference}: ${inline(item.question.question)}`,
    item.result.approval !== state.approval?.name &&
      "Answered under an earlier contract. Where the two differ, the contract above wins.",
    quote(answerInWords(item)),
  ]);
}

function fixBlocks(state: WorkflowState, role: Role): Block {
  const latest = latestResult(state, "verifier");
  return answeredFindings(state, "fix-code")
    .filter(({ result }) => result === latest)
    .map(({ reference, question, answer }) => [
      `### ${reference}: ${inline(question.summary)}`,
      // Evidence can quote the builder's probes.
      role === "builder" &&
        question.evidence.map(({ source, observation }) => [
          `${inline(source)}:`,
          quoteEvidence(observation),
        ]),
      answer.reason && ["The owner adds:", quote(answer.reason)],
    ]);
}

const rejectedBlocks = (state: WorkflowState): Block =>
  answeredFindings(state, "reject").map(({ reference, question, answer }) => [
    `### ${reference}: ${inline(question.summary)}`,
    quote(answer.reason),
  ]);

function simplifierBlocks({ evidence }: WorkflowState, files: string[]): Block {
  const breakages = (evidence?.proofs ?? [])
    .filter(({ source, breakage }) => source !== "cross" && breakage.length > 0)
    .map(({ criterion, breakage }) => JSON.stringify({ id: criterion, breakage }));
  return [
    section("## Your files", bullets(files.map(codeSpan))),
    section(
      "## Breakages that will be applied again",
      breakages.length > 0 && codeBlock([...new Set(breakages)].join("\n"), "json"),
    ),
  ];
}
