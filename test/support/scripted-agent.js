// A `command` agent that plays the turns in $SANDBOX/script.json, in order; a role's last turn
// repeats. It notes each turn in $SANDBOX/turns.jsonl.
import { spawnSync } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";

const { SANDBOX, MAESTRO_ROLE: role } = process.env;
const notes = `${SANDBOX}/turns.jsonl`;
const note = (entry) => appendFileSync(notes, `${JSON.stringify({ role, ...entry })}\n`);

const earlier = existsSync(notes) ? readFileSync(notes, "utf8").split("\n") : [];
const played = earlier.filter((line) => line.startsWith(`{"role":"${role}","brief"`)).length;
const turns = JSON.parse(readFileSync(`${SANDBOX}/script.json`, "utf8"))[role];
const turn = turns[Math.min(played, turns.length - 1)];
note({ brief: readFileSync(0, "utf8"), env: process.env });

function run(script, input) {
  const {
    status: code,
    stdout,
    stderr,
  } = spawnSync("sh", ["-c", script], { input, encoding: "utf8" });
  note({ ran: script, code, stdout, stderr });
}

for (const [file, content] of Object.entries(turn.write ?? {})) {
  mkdirSync(dirname(file), { recursive: true });
  if (content === null) rmSync(file, { force: true });
  else writeFileSync(file, content);
}
for (const script of [turn.run ?? []].flat()) run(script);
if (turn.handoff) run("maestro handoff - --json", JSON.stringify(turn.handoff));
if (turn.afterwards) run(turn.afterwards);
