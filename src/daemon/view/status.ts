import { join } from "node:path";
import type { Usage } from "../../../machines/events.js";
import { verdictOf } from "../../../machines/verdicts.js";
import { limits } from "../../../machines/limits.js";
import { criteriaOf, dueRole } from "../../../machines/state.js";
import defer * as specs from "../../documents/spec.js";
import { someOf } from "../../documents/text.js";
import type { SpecDetail, SpecStatus } from "../../protocol/status.js";
import { fingerprintOf, hasContract, SPEC_FILE } from "../../store/contract-files.js";
import { decisionProblems } from "../../store/decision-files.js";
import { readText } from "../../store/files.js";
import { specNotes, type SpecNotes } from "../../store/notes.js";
import { savedPath } from "../../store/saved.js";
import type { SpecLog } from "../../store/spec-log.js";
import { nextStep } from "./next-step.js";
import type { ProjectView } from "./project-view.js";

/** What only a running daemon knows. */
export interface Presence {
  pid: number | null;
  /** The spec that has the checkout. */
  busyWith(): SpecLog | undefined;
  /** What the run under way has spent so far. */
  readonly usage?: Usage | null;
  /** The status of a spec that cannot have changed since it was last worked out. */
  recall?(spec: SpecLog): SpecStatus | undefined;
}

export function statusOf(view: ProjectView, presence: Presence, spec: SpecLog): SpecStatus {
  const { summary } = spec;
  const { title, phase, spent } = summary ?? spec.state;
  const run = summary ? null : spec.state.run;
  const { hold, decision } = view.standingOf(spec);
  const waitsForPerson = run?.agent === "external" && !run.handoff;
  const isMoving =
    presence.busyWith() === spec
      ? hold?.code !== "git-busy"
      : !hold && !summary && !!(run ?? dueRole(spec.state));
  const working = isMoving && !waitsForPerson;
  const notes = specNotes(spec).read();
  const usage = run && presence.busyWith() === spec ? presence.usage : null;
  const { journal } = view.now;
  return {
    id: spec.id,
    title: title ?? readDraft(spec)?.title ?? spec.id,
    phase,
    hold,
    decisionFile: decision ? join(spec.folder, decision.file) : null,
    working,
    run: run && {
      name: run.name,
      role: run.role,
      agent: run.agent,
      model: run.model,
      attempt: run.attempt,
      startedAt: run.startedAt,
    },
    brokenFiles: journal?.specId === spec.id ? journal.files.map(({ path }) => path) : [],
    problems: summary ? [] : decisionProblems(spec),
    uncommitted: !!notes.commitProblem || (!!notes.left && !summary),
    warnings: warningsOf(spec, notes),
    spent: {
      ...spent,
      tokens: spent.tokens + (usage?.tokens ?? 0),
      cost: spent.cost + (usage?.cost ?? 0),
    },
    next: nextStep(spec, { hold, decision, working, isServed: presence.pid !== null }),
  };
}

export function detailOf(view: ProjectView, presence: Presence, spec: SpecLog): SpecDetail {
  const { state } = spec;
  const isDraft = state.phase === "drafting-spec";
  const criteria = isDraft ? (readDraft(spec)?.criteria ?? []) : criteriaOf(state);
  const proofs = (!isDraft && state.evidence?.proofs) || [];
  return {
    ...withChangesSince(spec, statusOf(view, presence, spec)),
    path: join(spec.folder, SPEC_FILE),
    criteria: criteria.map(({ id, title }) => ({ id, title, verdict: verdictOf(id, proofs) })),
  };
}

/** Adds a warning where a finished spec's evidence no longer describes its files. It reads them all. */
export function withChangesSince(spec: SpecLog, status: SpecStatus): SpecStatus {
  const { fingerprints = {}, contractHash } = spec.summary?.candidate ?? {};
  const changed = Object.keys(fingerprints).filter(
    (path) => fingerprintOf(join(spec.project.root, path)) !== fingerprints[path],
  );
  const warnings = [
    changed.length > 0 &&
      `Changed since the candidate was proven: ${someOf(changed)}. \`maestro prove\` or \`maestro reopen --verify\` checks it again.`,
    contractHash &&
      !hasContract(spec, contractHash) &&
      "The contract was edited after it was proven. `maestro approve` has the new one built.",
  ].filter((warning) => typeof warning === "string");
  return { ...status, warnings: [...status.warnings, ...warnings] };
}

function warningsOf(spec: SpecLog, { commitProblem, notice }: SpecNotes): string[] {
  const { summary } = spec;
  const simplifier = summary?.simplifier;
  return [
    ...((!summary && spec.state.run?.notices) || []),
    notice,
    commitProblem && `Not committed yet: ${commitProblem}\nMend that, then run \`maestro commit\`.`,
    simplifier?.reason &&
      simplifier.reason !== SIMPLIFIER_OFF &&
      `The simplifier was ${simplifier.outcome}. ${simplifier.reason}`,
    simplifier?.patch && `Its edits are kept in ${savedPath(spec.project, simplifier.patch)}`,
  ].filter((warning) => typeof warning === "string");
}

/** The one reason for a skip that the owner needs no warning of. */
export const SIMPLIFIER_OFF = "It is turned off in the config.";

function readDraft(spec: SpecLog): specs.ParsedSpec | undefined {
  try {
    return specs.parseSpec(
      readText(join(spec.folder, SPEC_FILE), SPEC_FILE, limits.documentBytes) ?? "",
    );
  } catch {
    return undefined; // `maestro check` says what is wrong with it.
  }
}
