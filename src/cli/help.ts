import { catalog } from "./catalog.js";
import type { CommandEntry } from "./command.js";
import { columns, paint } from "./terminal.js";

export const usageOf = (name: string, { args }: Pick<CommandEntry, "args">): string =>
  `maestro ${name}${args ? ` ${args}` : ""}`;

export const overview = (): string =>
  [
    "Maestro takes an approved spec to a proven change. Agents do the work; a daemon runs the proof.",
    ...Object.entries(catalog).map(
      ([group, entries]) =>
        `${paint.bold(group)}\n${columns(Object.entries(entries).map(([name, { summary }]) => [name.padEnd(10), summary]))}`,
    ),
    "ID is a spec's id or a unique part of one. Leave it out where only one spec fits.\nEvery command takes --help and --json.",
  ].join("\n\n");

export function helpOf(
  name: string,
  entry: Omit<CommandEntry, "load">,
  subcommands?: Record<string, CommandEntry>,
): string {
  const options = Object.entries({
    ...entry.options,
    json: "Print one JSON value",
    help: "Print this",
  });
  const spelled = (option: string) => {
    const short = entry.shorts?.[option.split(" ")[0] ?? ""];
    return `${short ? `-${short}, ` : ""}--${option}`;
  };
  return [
    `${entry.summary}.`,
    `${paint.bold("Usage")}\n  ${usageOf(name, entry)}`,
    ...(subcommands
      ? [
          `${paint.bold("Commands")}\n${columns(Object.entries(subcommands).map(([each, { summary }]) => [each, summary]))}`,
        ]
      : []),
    `${paint.bold("Options")}\n${columns(options.map(([option, help]) => [spelled(option), help]))}`,
    `${paint.bold("Example")}\n  ${entry.example}`,
  ].join("\n\n");
}
