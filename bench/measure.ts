import { cpSync, symlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../test/support/sandbox.js";

export const median = (values) => percentile(values, 50);

export const percentile = (values, rank) =>
  values.toSorted((a, b) => a - b)[Math.ceil((values.length * rank) / 100) - 1];

/**
 * The median wall time in ms of each shell command, taken in turn. Bash does the timing, since it
 * adds the least. `before` runs untimed ahead of each command, and `$i` is the round.
 */
export async function timeInTurn(sandbox, commands, { rounds = 25, before = ":" } = {}) {
  const timed = commands.map(
    (command) =>
      `{ ${before}; } >/dev/null; a=$EPOCHREALTIME; { ${command}; } >/dev/null; printf '%s %s ' $a $EPOCHREALTIME`,
  );
  const { code, stdout, stderr } = await sandbox.exec([
    "bash",
    "-ec",
    `for i in $(seq 0 ${rounds}); do ${timed.join("; ")}; echo; done`,
  ]);
  if (code !== 0) throw new Error(`${commands.join(", ")}: ${stderr}`);
  // The first round fills the caches.
  const lines = stdout
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.trim().split(" ").map(Number));
  return commands.map((_, index) =>
    median(lines.map((times) => (times[index * 2 + 1] - times[index * 2]) * 1000)),
  );
}

export const NODE_START = "node -e 0";

/** The time of each command as a multiple of Node's own start-up. */
export async function inNodes(sandbox, commands, options = {}) {
  const [node, ...times] = await timeInTurn(sandbox, [NODE_START, ...commands], options);
  return times.map((ms) => ms / node);
}

export function report(what, figure, unit, target) {
  const verdict =
    target === undefined
      ? ""
      : `at most ${Number(target.toFixed(2))}${figure <= target ? "" : "  MISSED"}`;
  process.stdout.write(
    `${what.padEnd(66)} ${figure.toFixed(2).padStart(7)} ${unit.padEnd(14)} ${verdict}\n`,
  );
}

/** Measures Maestro as it is installed: a clone's launcher also looks for changes in the source. */
export function useInstalledCopy(sandbox) {
  const copy = join(sandbox.base, "installed");
  for (const name of ["agents", "bin", "dist", "package.json"])
    cpSync(join(REPOSITORY, name), join(copy, name), { recursive: true });
  symlinkSync(join(REPOSITORY, "node_modules"), join(copy, "node_modules"));
  rmSync(join(sandbox.bin, "maestro"));
  symlinkSync(join(copy, "bin/maestro.cjs"), join(sandbox.bin, "maestro"));
}
