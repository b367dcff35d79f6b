import { Refusal } from "../../../machines/refusal.js";
import { printable } from "../../documents/text.js";
import { anyDaemon, trustedDaemon } from "../access.js";
import type { Handler } from "../command.js";
import { criteriaCount, moved } from "../status-text.js";

const { env } = process;

export const approve: Handler = async (call) => {
  const spec = await (
    await trustedDaemon(call)
  ).call("approve", { id: call.args[0], keep: call.flag("keep"), env });
  return moved(spec, `Approved, with ${criteriaCount(spec.criteria.length)}.`);
};

export const run: Handler = async (call) => {
  const spec = await (
    await trustedDaemon(call)
  ).call("run", { id: call.args[0], include: call.flag("include"), env });
  return moved(spec, spec.run ? `${spec.run.name} is under way.` : "Nothing holds it any more.");
};

export const pause: Handler = async ({ project, args: [id] }) => {
  const spec = await (await anyDaemon(project)).call("pause", { id });
  return moved(
    spec,
    spec.uncommitted
      ? "Paused, but not everything could be committed. Do not switch branches yet."
      : "Paused. It is safe to switch branches.",
  );
};

export const abandon: Handler = async ({ project, args: [id] }) =>
  moved(
    await (await anyDaemon(project)).call("abandon", { id }),
    "Abandoned. Its commits and files stay as they are.",
  );

export const reopen: Handler = async (call) => {
  const note = call.option("note");
  if ((note === undefined) !== call.flag("verify")) {
    throw new Refusal(
      "USAGE",
      "Give either --note or --verify.",
      "--note TEXT sends review comments to the builder; --verify checks your own edits.",
    );
  }
  return moved(
    await (await trustedDaemon(call)).call("reopen", { id: call.args[0], note, env }),
    "Reopened.",
  );
};

export const repair: Handler = async (call) => {
  const side = call.option("side");
  if (side !== undefined && side !== "ours" && side !== "theirs") {
    throw new Refusal(
      "USAGE",
      `--side is ours or theirs, not "${side}".`,
      "Leave it out to keep the side that extends the other.",
    );
  }
  const spec = await (await trustedDaemon(call)).call("repair", { id: call.args[0], side });
  return moved(
    spec,
    `Repaired.${spec.saved ? ` The damaged log is saved in ${printable(spec.saved)}` : ""}`,
  );
};
