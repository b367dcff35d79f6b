import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { Refusal, type ErrorCode } from "../../machines/refusal.js";
import { version } from "../config/installation.js";
import { findProject, journalPath, type Project } from "../config/project.js";
import { printable } from "../documents/text.js";
import { OPENAPI_PATH } from "../protocol/endpoints.js";
import { commands } from "./catalog.js";
import { result, type CommandEntry, type Result } from "./command.js";
import { helpOf, overview, usageOf } from "./help.js";
import { asJson, harmless, paint, warn } from "./terminal.js";

const exitCodes: Partial<Record<ErrorCode, number>> = {
  USAGE: 2,
  DAEMON_UNREACHABLE: 3,
  RUNMAESTRO_NOT_RUNNING: 3,
  RUNMAESTRO_TOO_OLD: 4,
  TIMED_OUT: 5,
};

const words = process.argv.slice(2);
const wantsJson = words.includes("--json");
const print = (text: string) => process.stdout.write(`${text}\n`);

// `maestro log | head` is not a failure.
process.stdout.on("error", () => process.exit());

dispatch().then(show).catch(showRefusal);

function showRefusal(error: unknown): void {
  const refusal = Refusal.from(error);
  const hint = refusal.hint.includes(OPENAPI_PATH)
    ? `See \`maestro ${words[0]} --help\`.`
    : refusal.hint;
  if (wantsJson) print(asJson({ error: refusal }));
  else warn(`${refusal.message}\n${hint} (${refusal.code})`);
  process.exitCode = exitCodes[refusal.code] ?? 1;
}

async function dispatch(): Promise<Result> {
  const [name = "--help", ...rest] = wantsJson
    ? words.toSpliced(words.indexOf("--json"), 1)
    : words;
  if (name === "--version" || name === "-v")
    return result({ json: { version }, text: () => version, next: null });
  if (["--help", "-h", "help"].includes(name) && !rest[0]) return help(overview());

  let [command = "", ...args] = name === "help" ? [...rest.slice(0, 2), "--help"] : [name, ...rest];
  let entry = commands.get(command);
  let parent = "maestro";
  if (entry && "subcommands" in entry) {
    const subcommands = await entry.subcommands();
    const subcommand = args.shift() ?? "--help";
    if (["--help", "-h"].includes(subcommand)) return help(helpOf(command, entry, subcommands));
    [parent, command] = [`maestro ${command}`, `${command} ${subcommand}`];
    entry = Object.hasOwn(subcommands, subcommand) ? subcommands[subcommand] : undefined;
  }
  if (!entry || "subcommands" in entry)
    throw new Refusal(
      "USAGE",
      `There is no command "${command}".`,
      `\`${parent} --help\` lists them.`,
    );
  const { values, positionals } = parse(command, entry, name === "help" ? ["--help"] : args);
  if (values.help) return help(helpOf(command, entry));

  const project = findProject();
  await restoreAbandonedBreakage(project);
  return (await entry.load())({
    project,
    args: positionals,
    flag: (flag) => (flag === "json" ? wantsJson : values[flag] === true),
    option: (option) => (typeof values[option] === "string" ? values[option] : undefined),
    interactive: !wantsJson && process.stdout.isTTY === true && process.stdin.isTTY === true,
    progress: wantsJson ? warn : print,
  });
}

function help(text: string): Result {
  return result({ json: { help: text }, text: () => text, next: null });
}

function parse(name: string, entry: CommandEntry, args: string[]) {
  const misuse = (message: string) =>
    new Refusal(
      "USAGE",
      message,
      `Usage: ${usageOf(name, entry)}. See \`maestro ${name} --help\`.`,
    );
  const options: Record<string, { type: "string" | "boolean"; short?: string }> = {
    help: { type: "boolean", short: "h" },
  };
  for (const [option = "", value] of Object.keys(entry.options ?? {}).map((key) =>
    key.split(" "),
  )) {
    const short = entry.shorts?.[option];
    options[option] = { type: value ? "string" : "boolean", ...(short && { short }) };
  }
  let parsed;
  try {
    parsed = parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw misuse(`${Refusal.from(error).message.split(/\.\s/)[0]}.`);
  }

  const expected = entry.args?.split(" ") ?? [];
  const missing = expected.filter((arg) => !arg.startsWith("["))[parsed.positionals.length];
  const extra = entry.args?.includes("…") ? undefined : parsed.positionals[expected.length];
  if (missing && !parsed.values.help) throw misuse(`${missing.replace("…", "")} is missing.`);
  if (extra !== undefined) throw misuse(`"${extra}" is one argument too many.`);
  return parsed;
}

/** If a proof died together with its guardian, the first command to come along restores the files. */
async function restoreAbandonedBreakage(project: Project): Promise<void> {
  if (!existsSync(journalPath(project))) return;
  const { restoreIfAbandoned } = await import("../proof/checkout-lock.js");
  const conflicts = await restoreIfAbandoned(project);
  if (conflicts)
    warn(
      ["Restored the files that an interrupted proof had left broken.", ...conflicts].join("\n"),
    );
}

function show(outcome: Result): void {
  process.exitCode = outcome.exitCode ?? 0;
  if (wantsJson) print(asJson(outcome.json));
  else showText(outcome);
  if (outcome.exitsAtOnce) process.stdout.write("", () => process.exit());
}

function showText(outcome: Result): void {
  const text = outcome.text(harmless(outcome.json)).trimEnd();
  if (text) print(text);
  if (!outcome.next) return;
  if (outcome.isDocument) warn(`\nNext: ${outcome.next}`);
  else print(`${text && "\n"}${paint.bold("Next:")} ${printable(outcome.next)}`);
}
