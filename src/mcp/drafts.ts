import { join } from "node:path";
import { limits, refuseOverLimit } from "../../machines/limits.js";
import { ownerOnly, Refusal } from "../../machines/refusal.js";
import { connect } from "../client/connect.js";
import type { Project } from "../config/project.js";
import { readTrust, requireTrust } from "../config/trust.js";
import { ProjectView } from "../daemon/view/project-view.js";
import { isOpen } from "../daemon/view/queries.js";
import { parseSpec } from "../documents/spec.js";
import { SPEC_FILE } from "../store/contract-files.js";
import { readText, sha256, writeAtomically } from "../store/files.js";
import { saveAside } from "../store/saved.js";
import type { SpecLog } from "../store/spec-log.js";

interface About {
  id?: string;
}

const isDraft = ({ state }: SpecLog) => state.phase === "drafting-spec";

export async function createSpec(project: Project, request: { title: string; text?: string }) {
  refuseUnlessOwner(project);
  const { id } = await (await connect({ cwd: project.root })).call("create", request);
  return checkSpec(project, { id });
}

export function readSpec(project: Project, about: About) {
  const { spec, path, text, revision } = saved(project, about);
  return { id: spec.id, path, revision, text };
}

export function checkSpec(project: Project, about: About) {
  const { view, spec, path, text, revision } = saved(project, about);
  const { criteria, problems, warnings } = parseSpec(text);
  const decision = view.openDecision(spec);
  const approvalFile = decision?.questions.length === 0 ? decision.path : null;
  return {
    id: spec.id,
    path,
    revision,
    criteria: criteria.map(({ id, title, probe }) => ({ id, title, probe })),
    problems,
    warnings,
    approvalFile,
    next:
      problems.length > 0
        ? "Mend the problems."
        : approvalFile
          ? `Ask the owner to read the spec, then tick Approve in ${approvalFile}, or run \`maestro approve ${spec.id}\`.`
          : `No approval is due: the spec is ${spec.state.phase}.`,
  };
}

export function rewriteDraft(
  project: Project,
  request: About & { text: string; revision: string },
) {
  refuseUnlessOwner(project);
  refuseOverLimit("The spec", Buffer.byteLength(request.text), limits.documentBytes);
  const { spec, path, text, revision } = saved(project, request);
  if (spec.damage) throw spec.damage;
  if (!isDraft(spec)) {
    throw new Refusal(
      "WRONG_PHASE",
      `${spec.id} is ${spec.state.phase}, and no longer a draft.`,
      `Only the owner changes an approved spec. Propose the edit to ${path}.`,
    );
  }
  if (revision !== request.revision) {
    throw new Refusal(
      "CONTRACT_CHANGED",
      `${spec.nameOf(SPEC_FILE)} has changed since you saw it.`,
      "Read it again with read_spec, and keep the owner's edits.",
    );
  }
  const former = saveAside(project, `${spec.id}-${SPEC_FILE}`, text);
  writeAtomically(path, request.text, { durable: true });
  return { ...checkSpec(project, { id: spec.id }), former };
}

/** An agent in a run may have this server among its own settings. */
function refuseUnlessOwner(project: Project): void {
  if (process.env.MAESTRO_RUN_TOKEN) throw ownerOnly();
  requireTrust(readTrust(project));
}

function saved(project: Project, { id }: About) {
  const view = new ProjectView(project);
  const spec = view.store.find(id, isDraft, isOpen);
  const [path, name] = [join(spec.folder, SPEC_FILE), spec.nameOf(SPEC_FILE)];
  const text = readText(path, name, limits.documentBytes);
  if (text === null) throw new Refusal("NOT_FOUND", `${name} is missing.`, "Put it back.");
  return { view, spec, path, text, revision: sha256(text).slice(0, 12) };
}
