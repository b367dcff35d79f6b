import { rmSync } from "node:fs";
import { LOG_VERSION } from "../../machines/log-version.js";
import { verdictOf } from "../../machines/verdicts.js";
import { criteriaOf, type Result, type WorkflowState } from "../../machines/state.js";
import defer * as reports from "../documents/report.js";
import { pathWithin, readBytes, signatureOf, writeAtomically } from "./files.js";
import type { SpecLog } from "./spec-log.js";

export const REPORT_FILE = "report.md";

/** Every file that is derived from the log, by its path in the spec's folder. */
export function projectionsOf({ id, state, events }: SpecLog): Map<string, string> {
  const files = new Map<string, string>();
  if (events.length > 0) files.set("workflow.json", asJson(workflowOf(id, state, events.length)));
  for (const result of state.results) {
    if (result.run) files.set(`handoffs/${result.role}/${result.name}.json`, handoffFile(result));
  }
  if (state.phase === "candidate-ready") files.set(REPORT_FILE, reports.renderReport(id, state));
  return files;
}

/** One write for each projection that is missing or edited. */
export function projectionWrites(spec: SpecLog): (() => void)[] {
  const files = projectionsOf(spec);
  const writes = [...files]
    .map(([name, text]) => ({ path: pathWithin(spec.folder, name), text }))
    .filter(({ path, text }) => readBytes(path)?.toString() !== text)
    .map(
      ({ path, text }) =>
        () =>
          writeAtomically(path, text),
    );

  // A reopened spec's report would describe a candidate that no longer stands.
  const report = pathWithin(spec.folder, REPORT_FILE);
  const hadReport = spec.state.results.some(({ role }) => role === "simplifier");
  if (hadReport && !files.has(REPORT_FILE) && signatureOf(report))
    writes.push(() => rmSync(report, { force: true }));
  return writes;
}

const asJson = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

const verdictsOf = (ids: string[], evidence: WorkflowState["evidence"]) =>
  ids.map((id) => ({ id, verdict: verdictOf(id, evidence?.proofs ?? []) }));

function workflowOf(specId: string, state: WorkflowState, revision: number) {
  const { phase, title, approval, run, hold, results, evidence, spent } = state;
  return {
    version: LOG_VERSION,
    specId,
    phase,
    revision,
    title,
    approval: approval && { name: approval.name, contractHash: approval.contract.hash },
    run: run && { name: run.name, role: run.role, attempt: run.attempt },
    hold,
    criteria: verdictsOf(
      criteriaOf(state).map(({ id }) => id),
      evidence,
    ),
    results: results.map(({ name, outcome }) => ({ name, outcome })),
    spent,
  };
}

/** A result never changes, only gets replaced, so each is rendered once. */
const rendered = new WeakMap<Result, string>();

function handoffFile(result: Result): string {
  const {
    name,
    role,
    outcome,
    reason,
    approval,
    run,
    endedAt,
    usage,
    evidence,
    escalations,
    findings,
    answers,
  } = result;
  const text =
    rendered.get(result) ??
    asJson({
      version: LOG_VERSION,
      run: name,
      role,
      outcome,
      reason,
      approval,
      agent: run?.agent,
      model: run?.model,
      attempts: run?.attempt,
      startedAt: run?.startedAt,
      endedAt,
      usage,
      ...run?.handoff,
      ...(role === "builder" && { escalations }),
      ...(role === "verifier" && { findings }),
      answers,
      verdicts: verdictsOf(
        [...new Set(evidence?.proofs.map(({ criterion }) => criterion))],
        evidence,
      ),
      evidence,
    });
  rendered.set(result, text);
  return text;
}
