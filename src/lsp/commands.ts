import { relative } from "node:path";
import { Refusal } from "../../machines/refusal.js";
import { connect } from "../client/connect.js";
import { requireTrust } from "../config/trust.js";
import { readContract } from "../store/contract-files.js";
import { isSaved, type OpenFile } from "./open-file.js";

export const APPROVE = "maestro.approve";
export const SUBMIT = "maestro.submit";

/**
 * Approves or submits, and returns what to tell the owner. The daemon reads from disk, so nothing
 * is sent while the editor shows another text than the saved one. Like a ticked box, it
 * leaves the agents' environment as it is: an editor's often lacks the keys of the owner's shell.
 */
export async function decide(command: string, file: OpenFile, others: OpenFile[]): Promise<string> {
  const { view, spec, round } = file;
  const isApproval = command === APPROVE;
  requireTrust(view.now.trust);
  const open = view.openDecision(spec);
  if (!open || isApproval !== (open.questions.length === 0) || (round && round !== open.name)) {
    throw new Refusal(
      "WRONG_PHASE",
      "This decision is no longer open.",
      "`maestro status` names the file that waits for you.",
    );
  }

  // Taken before the texts are compared, so that the daemon refuses whatever is saved later.
  const contractHash = isApproval ? readContract(spec.folder, spec.nameOf()).hash : undefined;
  const shown = isApproval ? others.filter((each) => each.spec === spec && !each.round) : [file];
  const unsaved = shown.find((each) => !isSaved(each));
  if (unsaved) {
    throw new Refusal(
      "USAGE",
      `${relative(spec.folder, unsaved.path)} differs from the saved file.`,
      "Save or reload it, then try again.",
    );
  }

  const client = await connect({ cwd: view.project.root });
  const { next } = await (isApproval
    ? client.call("approve", { id: spec.id, contractHash })
    : client.call("decide", { id: spec.id }));
  return `${isApproval ? "Approved" : "Decided"}. ${next}`;
}
