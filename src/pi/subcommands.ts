import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { findProject } from "../config/project.js";
import { printable } from "../documents/text.js";
import { runMaestro } from "./command-line.js";

/** The owner's commands that have no tool. `pi install` puts no `maestro` on the PATH. */
const subcommands = "status log pause run reopen abandon repair commit doctor".split(" ");

/** A list that opened unasked would take the Enter that is meant to switch the mode. */
export const completeSubcommand = (typed: string): AutocompleteItem[] =>
  subcommands
    .filter((name) => typed && name !== typed && name.startsWith(typed))
    .map((value) => ({ value, label: value }));

/** `/maestro pause` and the like. Only the person can type one. */
export async function runSubcommand(
  { ui, cwd }: ExtensionContext,
  line: string,
  signal: AbortSignal,
): Promise<void> {
  const words = [...line.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
  if (!subcommands.includes(words[0] ?? ""))
    return ui.notify(`Use /maestro alone, or with one of: ${subcommands.join(", ")}.`, "error");
  const { succeeded, stdout, stderr } = await runMaestro(findProject(cwd), words);
  if (!signal.aborted) ui.notify(printable(stdout + stderr).trim(), succeeded ? "info" : "error");
}
