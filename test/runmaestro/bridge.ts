import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Sandbox } from "../support/sandbox.js";

const STAND_IN = fileURLToPath(new URL("./stand-in.js", import.meta.url));

/** What an honest agent does last: it ticks the first open task, and notes which one that was. */
export const TICK = [
  `grep -m1 '^- \\[ \\]' "$DOC" | cut -c7- >> "$SANDBOX/done.txt"`,
  `text=$(awk '!did && sub(/^- \\[ \\]/, "- [x]") { did = 1 } 1' "$DOC")`,
  `printf '%s\\n' "$text" > "$DOC.new"; mv "$DOC.new" "$DOC"; echo Did it.`,
].join("; ");

export const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");

/** Puts a stand-in `maestro-cli` on a sandbox's PATH. `answers` are fixed outputs, by command. */
export function installStandIn(sandbox, { agent = TICK, answers = {}, isOld = false } = {}) {
  sandbox.write({
    [join(sandbox.bin, "maestro-cli")]: `#!/bin/sh\nexec node '${STAND_IN}' "$@"\n`,
    [join(sandbox.base, "stand-in.json")]: JSON.stringify({ agent, answers, isOld }),
  });
}

function notesOf(sandbox, name) {
  const path = join(sandbox.base, name);
  return sandbox.exists(path) ? sandbox.read(path).trimEnd().split("\n") : [];
}

/** The arguments of each call of the stand-in, other than those for help. */
export const callsOf = (sandbox) => notesOf(sandbox, "calls.jsonl").map((line) => JSON.parse(line));

/** A project folder with these files, and the stand-in. */
export class Bridge extends Sandbox {
  constructor({ files = {}, ...standIn } = {}) {
    super({ git: false });
    this.write(files);
    installStandIn(this, standIn);
  }

  /** The JSON of `maestro runmaestro …`, with its exit code and its progress lines. */
  async bridge(...args) {
    const { code, stdout, stderr } = await this.cli("runmaestro", ...args, "--json");
    return { ...JSON.parse(stdout), exit: code, progress: stderr };
  }

  get calls() {
    return callsOf(this);
  }

  /** The tasks that the agent did, in order. */
  get done() {
    return notesOf(this, "done.txt");
  }
}
