import { join } from "node:path";
import { Refusal } from "../../../machines/refusal.js";
import type { Dispatcher, Stop } from "./dispatcher.js";
import { findDocuments } from "./document-paths.js";
import { agentArguments, runDocument } from "./document-run.js";
import { readPlaybook, savePlaybook } from "./library.js";
import { operand } from "./maestro-cli.js";
import { PLAYBOOKS } from "./plan-files.js";

const PLAYBOOK = "playbook:";

export interface Batch {
  /** Documents and folders, or one `playbook:ID`. */
  targets: string[];
  root: string;
  agent?: string;
  model?: string;
  effort?: string;
  saveAs?: string;
}

interface Work {
  documents: string[];
  agent: string;
  preamble?: string;
}

/** Runs documents one at a time, until one of them stops. */
export async function runBatch(dispatcher: Dispatcher, batch: Batch): Promise<Stop | null> {
  const { cli } = dispatcher;
  const isPlaybook = batch.targets.some((target) => target.startsWith(PLAYBOOK));
  const { documents, agent, preamble } = isPlaybook
    ? await playbookWork(dispatcher, batch)
    : documentWork(batch);
  const agentArgs = await agentArguments(cli, { ...batch, agent });
  if (batch.saveAs !== undefined) {
    await savePlaybook(cli, { name: operand(batch.saveAs, "A playbook's name"), agent, documents });
    dispatcher.tell(`Saved the playbook ${batch.saveAs}`);
  }
  for (const path of documents) {
    const stop = await runDocument(dispatcher, path, { agentArgs, preamble });
    if (stop) return stop;
  }
  return null;
}

function documentWork({ targets, root, agent }: Batch): Work {
  if (agent === undefined)
    throw new Refusal(
      "USAGE",
      "--agent is missing.",
      "`maestro runmaestro list agents` gives the ids, and `maestro runmaestro init` makes an agent.",
    );
  return { agent, documents: findDocuments(targets, [".", join(root, PLAYBOOKS)]) };
}

/** `maestro-cli playbook` takes no prompt and passes every approval, so its documents run as any do. */
async function playbookWork(dispatcher: Dispatcher, { targets, agent }: Batch): Promise<Work> {
  const [target = "", ...others] = targets;
  if (others.length > 0)
    throw new Refusal(
      "USAGE",
      "Give documents or one playbook, not more.",
      "See `maestro runmaestro run --help`.",
    );
  const playbook = await readPlaybook(dispatcher.cli, target.slice(PLAYBOOK.length));
  if (playbook.loopEnabled || playbook.documents.some((each) => each.resetOnCompletion))
    dispatcher.tell(
      "This playbook loops or resets its documents. Here it runs once, and its ticks stay.",
    );
  const names = playbook.documents.map(({ filename }) => filename);
  return {
    agent: agent ?? playbook.agentId,
    documents: findDocuments(names, [playbook.folderPath]),
    preamble: playbook.prompt ?? undefined,
  };
}
