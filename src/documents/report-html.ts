import type { Criterion } from "../../machines/contract.js";
import type { LoggedEvent } from "../../machines/events.js";
import type { Proof } from "../../machines/evidence.js";
import { verdictOf } from "../../machines/verdicts.js";
import { tellingExcerpt } from "../../machines/shortfalls.js";
import { criteriaOf, type WorkflowState } from "../../machines/state.js";
import { answeredEscalations, answeredFindings, answerInWords } from "./history.js";
import { element as e, Html, type Content } from "./html.js";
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
import { REPORT_STYLE } from "./report-style.js";
import { describeEvent } from "./story.js";

/** Should any text ever get through as markup, it could still neither run nor fetch. */
const HEAD = `<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,"><style>${REPORT_STYLE}</style>`;

/** The report as one page that needs no other file. */
export function renderHtmlReport(
  specId: string,
  state: WorkflowState,
  events: LoggedEvent[],
): string {
  const title = state.title ?? specId;
  const proofs = state.evidence?.proofs ?? [];
  const body = e(
    "body",
    e("h1", title),
    state.phase !== "candidate-ready" &&
      e("p", e("strong", `This spec is ${state.phase}, so the report is not final.`)),
    summaries(state).map((summary) => e("p.prose", summary)),
    e(
      "dl",
      keyFacts(specId, state).map(({ name, value, isCode }) =>
        e("div", e("dt", name), e("dd", isCode ? e("code", value) : value)),
      ),
    ),
    e("h2", "Criteria"),
    matrix(criteriaOf(state), proofs),
    criteriaOf(state).map((criterion) => criterionSection(criterion, proofs)),
    list(
      "Checks",
      (state.evidence?.checks ?? []).map(({ command, exitCode }) => [
        e("code", command),
        exitCode === 0 ? " passed" : e("strong", " failed"),
      ]),
    ),
    list(
      "Changed files",
      changedFiles(state).map(({ path, note }) => [e("code", path), note]),
    ),
    list("Changes to existing tests, and other points to review", state.evidence?.remarks ?? []),
    decisions(state),
    list("Builder notes", builderNotes(state)),
    e("h2", "Time and cost"),
    e("div.scroll", table("table", RUN_COLUMNS, runRows(state))),
    e("h2", "Timeline"),
    e(
      "ol.timeline",
      events.map((event) =>
        e(
          "li",
          e("time", `${event.at.slice(0, 19).replace("T", " ")} UTC`),
          e("span", describeEvent(event)),
        ),
      ),
    ),
  );
  return `<!doctype html>\n<html lang="en">${e("head", new Html(HEAD), e("title", title)).markup}\n${body.markup}</html>\n`;
}

const list = (heading: string, items: Content[]): Content =>
  items.length > 0 && [
    e("h2", heading),
    e(
      "ul",
      items.map((item) => e("li", item)),
    ),
  ];

const table = (name: string, head: string[], rows: Content[][]) =>
  e(
    name,
    e(
      "thead",
      e(
        "tr",
        head.map((cell) => e("th", cell)),
      ),
    ),
    e(
      "tbody",
      rows.map((row) =>
        e(
          "tr",
          row.map((cell) => e("td", cell)),
        ),
      ),
    ),
  );

const badge = (verdict: string | undefined): Content =>
  verdict ? e(`span.verdict.${verdict}`, verdict) : "–";

const matrix = (criteria: Criterion[], proofs: Proof[]) =>
  table(
    "table.matrix",
    ["Criterion", "Builder", "Verifier", "Cross"],
    criteria.map(({ id, title }) => [
      [e("strong", id), ` ${title}`],
      ...proofSources.map((from) =>
        badge(proofs.find(({ criterion, source }) => criterion === id && source === from)?.verdict),
      ),
    ]),
  );

function criterionSection(
  { id, title, body, breakage, probe }: Criterion,
  proofs: Proof[],
): Content {
  const wording = e(
    "div.card",
    probe.kind !== "manual" && [
      e("h4", "Approved breakage"),
      e("p.prose", breakage ?? "None; the agents chose."),
    ],
    e("h4", "The spec says"),
    e("pre", body),
  );
  return [
    e("h3", `${id}: ${title} `, badge(verdictOf(id, proofs))),
    e(
      "div.pair",
      wording,
      e("div", proofs.filter(({ criterion }) => criterion === id).map(proofCard)),
    ),
  ];
}

function proofCard(proof: Proof): Content {
  const { source, verdict, reason, probe, breakage } = proof;
  const excerpt = tellingExcerpt(proof);
  const line = (text: string) => e({ "-": "del", "+": "ins" }[text.charAt(0)] ?? "div.faint", text);
  return e(
    "div.card",
    e("h4", `${proofTitles[source]} `, badge(verdict)),
    e("p.prose.faint", reason),
    source !== "cross" &&
      probe !== null && [e("pre", `$ ${probe}`), e("pre", breakage.flatMap(diffLines).map(line))],
    excerpt && e("details", e("summary", "Failing output"), e("pre", excerpt)),
  );
}

function decisions(state: WorkflowState): Content {
  const card = (reference: string, question: string, answer: string) =>
    e("div.card", e("h4", `${reference}: ${question}`), e("p.prose", answer));
  const findings = (choice: "fix-code" | "reject", words: string) =>
    answeredFindings(state, choice).map(({ reference, question, answer }) =>
      card(reference, question.summary, `${words} ${answer.reason}`),
    );
  const cards = [
    ...answeredEscalations(state).map((item) =>
      card(item.reference, item.question.question, answerInWords(item)),
    ),
    ...findings("fix-code", "Sent back to the builder."),
    ...findings("reject", "Rejected:"),
  ];
  return cards.length > 0 && [e("h2", "Decisions"), cards];
}
