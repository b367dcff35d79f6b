import { escapeMarkup } from "./html.js";

export interface ProvenSpec {
  id: string;
  criteria: {
    id: string;
    title: string;
    verdict: string;
    passed: boolean;
    details: string;
    durationMs: number;
  }[];
}

const escape = (text: string) => escapeMarkup(text).replace(/[\ufffe\uffff]/g, "\ufffd");

/** One suite for each spec, and one case for each criterion. What neither fails nor is proven is skipped. */
export function renderJunit(specs: ProvenSpec[]): string {
  const suites = specs.flatMap(({ id, criteria }) => [
    `  <testsuite name="${escape(id)}" ${totals(criteria)}>`,
    ...criteria.map(({ id: criterion, title, verdict, passed, details, durationMs }) => {
      const tag = passed ? "skipped" : "failure";
      const body =
        verdict === "proven" ? "" : `<${tag} message="${verdict}">${escape(details)}</${tag}>`;
      return `    <testcase classname="${escape(id)}" name="${escape(`${criterion}: ${title}`)}" time="${durationMs / 1000}">${body}</testcase>`;
    }),
    "  </testsuite>",
  ]);
  const all = specs.flatMap(({ criteria }) => criteria);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="maestro prove" ${totals(all)}>`,
    ...suites,
    "</testsuites>\n",
  ].join("\n");
}

function totals(criteria: ProvenSpec["criteria"]): string {
  const failures = criteria.filter(({ passed }) => !passed).length;
  const skipped = criteria.filter(({ passed, verdict }) => passed && verdict !== "proven").length;
  return `tests="${criteria.length}" failures="${failures}" skipped="${skipped}"`;
}
