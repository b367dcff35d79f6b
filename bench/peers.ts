import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { words } from "./projects.js";

const folder = join(tmpdir(), `maestro-bench-peers-${process.getuid()}`);
const QUIET = "DO_NOT_TRACK=1 OPENSPEC_TELEMETRY=0 OPENSPEC_NO_UPDATE_CHECK=1 NO_UPDATE_NOTIFIER=1";

export function installPeers() {
  if (existsSync(join(folder, "node_modules/.bin/openspec"))) return;
  execFileSync("npm", [
    "install",
    "--prefix",
    folder,
    "--ignore-scripts",
    "--loglevel=error",
    "backlog.md@1.52",
    "@fission-ai/openspec@1.13",
  ]);
}

const six = (line) => Array.from({ length: 6 }, (_, index) => line(index + 1)).join("\n");

/** Gives both peers as many items as Maestro has specs, with six criteria each. Returns their commands. */
export function addPeerItems(sandbox, size) {
  const peers = sandbox.at("../peers");
  peers.write({
    "backlog/config.yml":
      'project_name: "Bench"\nstatuses: ["To Do", "Done"]\nremote_operations: false\ncheck_active_branches: false\n',
  });
  for (let n = 1; n <= size; n++) {
    peers.write({
      [`backlog/tasks/task-${n} - Item.md`]: `---\nid: TASK-${n}\ntitle: ${words(4)}\nstatus: To Do\ncreated_date: '2026-01-01'\n---\n\n## Description\n\n${words(160)}\n\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n${six((each) => `- [ ] #${each} ${words(40)}`)}\n<!-- AC:END -->\n`,
      [`openspec/changes/item-${n}/proposal.md`]: `## Why\n\n${words(100)}\n\n## What Changes\n\n- ${words(60)}\n`,
      [`openspec/changes/item-${n}/specs/shop/spec.md`]: `## ADDED Requirements\n\n### Requirement: ${words(3)}\n\nThe system SHALL ${words(8)}.\n\n${six((each) => `#### Scenario: ${each} ${words(3)}\n\n- **WHEN** ${words(15)}\n- **THEN** ${words(20)}\n`)}`,
    });
  }
  peers.git("init", "--quiet");
  const command = (program, args) =>
    `(cd ../peers; ${QUIET} exec ${join(folder, "node_modules/.bin", program)} ${args})`;
  return {
    list: command("backlog", "task list --json"),
    validate: command("openspec", "validate --all --json"),
  };
}
