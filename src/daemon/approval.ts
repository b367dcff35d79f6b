import type { CommandOf } from "../../machines/commands.js";
import { Refusal } from "../../machines/refusal.js";
import defer * as specs from "../documents/spec.js";
import { listProblems } from "../documents/text.js";
import { readContract, SPEC_FILE } from "../store/contract-files.js";
import type { SpecLog } from "../store/spec-log.js";

/** The command that approves the contract as it is on disk. The criteria come from the hashed text. */
export function approvalOf(spec: SpecLog, keep: boolean): CommandOf<"approve"> {
  const contract = readContract(spec.folder, spec.nameOf());
  const { title, criteria, problems } = specs.parseSpec(contract.files[0]?.text ?? "");
  if (problems.length > 0) {
    throw new Refusal(
      "INVALID_SPEC",
      listProblems(spec.nameOf(SPEC_FILE), problems),
      "Mend the spec, then approve it again. `maestro check` tries it out.",
    );
  }
  return {
    type: "approve",
    title: title ?? spec.state.title ?? spec.id,
    contract,
    criteria: criteria.map(({ line: _line, ...criterion }) => criterion),
    keep,
  };
}
