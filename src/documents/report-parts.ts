import type { Edit } from "../../machines/handoff.js";
import type { WorkflowState } from "../../machines/state.js";
import { duration, shorten, spending } from "./text.js";

// What a report says, as plain text. The Markdown and the HTML report only differ in its dress.

const EDIT_LENGTH = 2000;

export const proofSources = ["builder", "verifier", "cross"] as const;

export const proofTitles = {
  builder: "Builder",
  verifier: "Verifier",
  cross: "Cross (the verifier's breakage, the builder's probe)",
};

const builds = ({ results }: WorkflowState) => results.filter(({ role }) => role === "builder");

export const summaries = (state: WorkflowState): string[] => [
  ...new Set(
    builds(state).flatMap(
      ({ outcome, run }) => (outcome === "done" && run?.handoff?.summary) || [],
    ),
  ),
];

export const builderNotes = (state: WorkflowState): string[] => [
  ...new Set(builds(state).flatMap(({ run }) => run?.handoff?.notes ?? [])),
];

export function keyFacts(
  specId: string,
  { branch, evidence, spent }: WorkflowState,
): { name: string; value: string; isCode?: boolean }[] {
  return [
    { name: "Spec", value: specId, isCode: true },
    { name: "Branch", value: branch ?? "none", isCode: !!branch },
    {
      name: "Commit",
      value: evidence?.commit ?? "none held the product when it was proven",
      isCode: !!evidence?.commit,
    },
    { name: "Time in runs", value: duration(spent.runMs) },
    { name: "Cost", value: spent.tokens > 0 ? spending(spent) : "not reported by the agents" },
  ];
}

export const changedFiles = ({ changes }: WorkflowState): { path: string; note: string }[] =>
  changes.map(({ path, before, after }) => ({
    path,
    note: before ? (after ? "" : " (deleted)") : " (new)",
  }));

export function diffLines({ file, find, replace, content }: Edit): string[] {
  const signed = (sign: string, text = "") =>
    text
      ? shorten(text.replace(/\n$/, ""), EDIT_LENGTH)
          .split("\n")
          .map((line) => `${sign}${line}`)
      : [];
  const what = find === undefined ? (content === undefined ? " (deleted)" : " (whole file)") : "";
  return [`@@ ${file}${what} @@`, ...signed("-", find), ...signed("+", replace ?? content)];
}

export const RUN_COLUMNS = ["Run", "Agent", "Attempts", "Time", "Cost"];

export const runRows = ({ results }: WorkflowState): string[][] =>
  results.flatMap(({ name, role, run, endedAt, usage }) => {
    if (!run) return [];
    const agent = [run.agent, run.model].filter(Boolean).join(", ");
    const time = duration(Date.parse(endedAt) - Date.parse(run.startedAt));
    return [[`${name} ${role}`, agent, String(run.attempt), time, usage ? spending(usage) : "–"]];
  });
