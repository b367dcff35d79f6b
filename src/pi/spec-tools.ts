import { basename, dirname, relative } from "node:path";
import * as z from "zod";
import type { Contract } from "../../machines/contract.js";
import { Refusal } from "../../machines/refusal.js";
import { nextApprovalName } from "../../machines/state.js";
import type { Client } from "../client/client.js";
import { bullets, codeBlock, document } from "../documents/markdown.js";
import { parseSpec } from "../documents/spec.js";
import { count, listProblems } from "../documents/text.js";
import { contracts } from "../protocol/contracts.js";
import { readContract, SPEC_FILE } from "../store/contract-files.js";
import { readBytes } from "../store/files.js";
import { headline } from "./briefing.js";
import { onOwnersWord, ownerTool, specId } from "./owner-tool.js";
import { readSituation } from "./situation.js";
import { foremost } from "./standing.js";

export const createSpec = ownerTool({
  name: "maestro_create_spec",
  label: "create a spec",
  description:
    "Begin a draft, and get the path of its spec.md. Change that file afterwards with edit or write. Nothing runs until the owner approves it.",
  input: contracts.create.input,
  async run(input, { client }) {
    const { id, path } = await client.call("create", input);
    const template = input.text === undefined && readBytes(path)?.toString();
    return {
      id,
      summary: "Created the draft.",
      appendix: template ? document("Its template:", codeBlock(template, "markdown")) : undefined,
    };
  },
});

export const markSpecReady = ownerTool({
  name: "maestro_mark_spec_ready",
  label: "ask for approval",
  description:
    "Check the saved spec, show it to the owner in a dialog, and record their approval if they give it. Also for a spec that was revised or edited after approval.",
  input: z.object({
    id: specId,
    keep: z
      .boolean()
      .default(false)
      .describe("Keep the phase and the work so far, after an edit that left the criteria alone."),
  }),
  async run({ id, keep }, call) {
    const { client, mode } = call;
    const situation = await readSituation(client, id ?? (await awaitingApproval(client)));
    const { spec, state } = situation;
    if (state.run || !isApprovalFile(spec.decisionFile))
      return { id: spec.id, summary: "This spec cannot be approved now." };

    const folder = relative(mode.project.root, dirname(spec.path));
    const contract = readContract(dirname(spec.path), folder);
    const { criteria, problems, warnings } = parseSpec(contract.files[0]?.text ?? "");
    if (problems.length > 0) {
      throw new Refusal(
        "INVALID_SPEC",
        listProblems(`${folder}/${SPEC_FILE}`, problems),
        "Mend the spec, then call this tool again.",
      );
    }

    const name = nextApprovalName(state);
    const effect = keep ? `It stays ${spec.phase}.` : "The builder is next.";
    const body = document(
      `${name} covers exactly this text (SHA-256 ${contract.hash.slice(0, 12)}), with ${count(criteria.length, "criterion", "criteria")}. ${effect}`,
      listProblems(SPEC_FILE, warnings),
      contractText(contract),
    );
    const question = { title: `Approve ${spec.id}?`, body, accept: "Approve" };
    return onOwnersWord(call, situation, question, async () => {
      const { hash: contractHash } = contract;
      await client.call("approve", { id: spec.id, keep, contractHash, env: process.env });
      return `The owner approved it, as ${name}.`;
    });
  },
});

export const status = ownerTool({
  name: "maestro_status",
  label: "status",
  description:
    "How a spec stands: its phase, hold, verdicts, open escalations or findings, and once it is finished, its report. Also lists the other specs.",
  input: z.object({ id: specId }),
  readOnly: true,
  async run({ id }, { client }) {
    const { specs } = await client.call("specs", {});
    const chosen = id ?? foremost(specs)?.id;
    if (!chosen) return { id: null, summary: "There are no specs yet." };
    const others = specs.filter((spec) => !spec.id.includes(chosen)).map(headline);
    return {
      id: chosen,
      appendix: others.length > 0 ? document("Other specs:", bullets(others)) : undefined,
    };
  },
});

const isApprovalFile = (path: string | null) => basename(path ?? "").startsWith("A");

/** The daemon's own choice for a reading would be the spec that is under way. */
async function awaitingApproval(client: Client): Promise<string | undefined> {
  const { specs } = await client.call("specs", {});
  const ids = specs.filter(({ decisionFile }) => isApprovalFile(decisionFile)).map(({ id }) => id);
  if (ids.length <= 1) return ids[0];
  throw new Refusal("AMBIGUOUS_SPEC", `These wait for approval: ${ids.join(", ")}.`, "Name one.");
}

const contractText = ({ files }: Contract): string[] =>
  files.map(({ path, hash, text }) =>
    text === undefined ? `── ${path} (${hash.slice(0, 12)})` : `── ${path}\n${text.trim()}`,
  );
