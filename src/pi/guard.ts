import { homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { connect } from "../client/connect.js";
import type { Project } from "../config/project.js";
import { realPathOf } from "../config/source.js";
import { readTrust } from "../config/trust.js";
import { markAssistant } from "../store/assistants.js";
import { isContractPath } from "../store/contract-files.js";
import { withoutOwnersRights } from "./shell-rights.js";

const RECORD = /\b(decisions|handoffs|events\.jsonl|workflow\.json|report\.md)\b/;
const WAY_AROUND = /MAESTRO_RUN_TOKEN|daemon\.sock/;
/** These write nothing, or only where a path says, or only after a dialog. */
const PREDICTABLE_TOOL = /^(read|grep|find|ls|write|edit|maestro_\w+)$/;

const ASK_THE_OWNER =
  "Only the owner approves and decides, in the dialogs of maestro_mark_spec_ready and maestro_resolve_*.";

/** Keeps the model from doing the owner's part, or the builder's. It stops shortcuts, not attacks. */
export class Guard {
  readonly #project: Project;
  /** The calls under way that could write anywhere. */
  readonly #calls = new Set<string>();

  constructor(project: Project, signal: AbortSignal) {
    this.#project = project;
    signal.addEventListener("abort", () => {
      this.#calls.clear();
      markAssistant(project, false);
    });
  }

  /** Why this call must not run, if so. */
  admit({ toolName, toolCallId, input }: ToolCallEvent, cwd: string): string | undefined {
    if ((toolName === "write" || toolName === "edit") && "path" in input)
      return this.#objectionToWriting(placeOf(String(input.path), cwd));
    if (toolName === "bash" && "command" in input) {
      const objection = this.#objectionToRunning(String(input.command));
      if (objection) return objection;
      withoutOwnersRights(input);
    }
    if (!PREDICTABLE_TOOL.test(toolName)) {
      this.#calls.add(toolCallId);
      markAssistant(this.#project, true);
    }
    return undefined;
  }

  /** No pattern finds every write in a command, so the daemon refuses what was saved while it ran. */
  async release(toolCallId: string): Promise<void> {
    if (!this.#calls.has(toolCallId)) return;
    try {
      // A daemon that started later would take the save for the owner's.
      await (await connect({ cwd: this.#project.root })).call("refresh", {});
    } finally {
      this.#calls.delete(toolCallId);
      markAssistant(this.#project, this.#calls.size > 0);
    }
  }

  #objectionToWriting(path: string): string | undefined {
    const { root, stateDir } = this.#project;
    const inSpecs = below(join(root, readTrust(this.#project).specDirectory), path);
    if (inSpecs !== undefined && isContractPath(inSpecs.replace(/^[^/]*\/?/, ""))) return undefined;
    if (inSpecs !== undefined || below(realPathOf(stateDir), path) !== undefined)
      return `In Maestro mode you cannot write decision files or records. ${ASK_THE_OWNER}`;
    return below(root, path) === undefined
      ? undefined
      : "In Maestro mode you write only a spec's spec.md, proposal.md, design.md and prototypes/. Product code is the builder's, and the config is the owner's.";
  }

  #objectionToRunning(command: string): string | undefined {
    const { specDirectory } = readTrust(this.#project);
    if (WAY_AROUND.test(command) || command.includes(this.#project.socket))
      return `In Maestro mode your shell cannot act as the owner. ${ASK_THE_OWNER}`;
    return command.includes(`${specDirectory}/`) && RECORD.test(command)
      ? `In Maestro mode your shell cannot touch decision files or records; see them with read or maestro_status. ${ASK_THE_OWNER}`
      : undefined;
  }
}

/** Where Pi's write and edit tools take a path to be. */
function placeOf(path: string, cwd: string): string {
  const plain = path.startsWith("file://") ? fileURLToPath(path) : path;
  return realPathOf(resolve(cwd, plain.replace(/^~(?=\/|$)/, homedir)));
}

function below(folder: string, path: string): string | undefined {
  const inner = relative(folder, path);
  return inner.split("/")[0] === ".." ? undefined : inner;
}
