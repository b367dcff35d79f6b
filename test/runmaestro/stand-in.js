// A `maestro-cli` with the habits of the recorded builds: it ignores approval markers, starts an
// unticked task again for ever, exits 0 after a halt, and mixes log text into its JSON. Its agent is
// a shell command that inherits nothing. It plays $SANDBOX/stand-in.json, and notes each call.
import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync, writeSync } from "node:fs";

const { SANDBOX, PATH } = process.env;
const script = JSON.parse(readFileSync(`${SANDBOX}/stand-in.json`, "utf8"));
const args = process.argv.slice(2);
const [command, target] = args;
const say = (text) => writeSync(1, `${text}\n`);
const emit = (type, fields) => say(JSON.stringify({ type, timestamp: Date.now(), ...fields }));

const flags = {
  "run-doc": `--agent --prompt --json --no-synopsis ${script.isOld ? "" : "--model --effort"}`,
  ...(!script.isOld && { "goal-run": "--exit-criteria --max-iterations --json" }),
};

function runDocument() {
  const text = () => readFileSync(target, "utf8");
  const open = () => text().match(/^\s*-\s*\[\s*\]/gm)?.length ?? 0;
  const usageStats = { inputTokens: 100, outputTokens: 20, totalCostUsd: 0.01 };
  const atFirst = open();
  let turns = 0;
  say("[2030-01-01T00:00:00.000Z] [AUTORUN] Auto Run started {\n  loopEnabled: false\n}");
  for (let halt; open() > 0 && !halt; turns++) {
    emit("task_start", { document: "d", taskIndex: turns });
    const { stdout } = spawnSync("sh", ["-c", script.agent], {
      env: { SANDBOX, PATH, DOC: target, TURN: String(turns + 1) },
      encoding: "utf8",
    });
    emit("task_complete", { document: "d", success: true, summary: stdout.trim(), usageStats });
    halt = /<!-- maestro:halt: (.*) -->/.exec(text());
    if (halt) emit("halt", { document: "d", reason: halt[1] });
  }
  const totalTasksCompleted = atFirst - open();
  emit("complete", { success: open() === 0, totalTasksCompleted, totalCost: turns / 100 });
}

if (args.includes("--help")) {
  say(flags[command] ? `Usage: maestro-cli ${command}\n${flags[command]}` : "Usage: maestro-cli");
} else {
  appendFileSync(`${SANDBOX}/calls.jsonl`, `${JSON.stringify(args)}\n`);
  const answer = script.answers[command];
  if (answer) {
    writeSync(1, answer.stdout ?? "");
    writeSync(2, answer.stderr ?? "");
    if (answer.neverEnds) setInterval(() => {}, 1000);
    process.exitCode = answer.exit;
  } else if (command === "run-doc") runDocument();
  else {
    writeSync(2, `error: unknown command '${command}'\n`);
    process.exitCode = 1;
  }
}
