import type { Project } from "../config/project.js";
import { readTrust } from "../config/trust.js";
import { SpecStore } from "../store/spec-store.js";
import type { Commands } from "./command.js";

/** What the last word of a command line could become. With none, the shell offers files. */
export async function completionsOf(
  line: string,
  commands: Commands,
  project: Project,
): Promise<string[]> {
  const words = line.trimStart().split(/\s+/).slice(1);
  const partial = words.pop() ?? "";
  const startingRight = (candidates: Iterable<string>) =>
    [...candidates].filter((each) => each.startsWith(partial));

  let known = commands;
  let entry = known.get(words[0] ?? "");
  if (entry && "subcommands" in entry) {
    known = new Map(Object.entries(await entry.subcommands()));
    words.shift();
    entry = known.get(words[0] ?? "");
  }
  if (!entry) return words.length === 0 ? startingRight(known.keys()) : [];

  const options = Object.keys({ ...entry.options, json: "", help: "" }).map((key) =>
    `--${key}`.split(" "),
  );
  const value = options.find(([name]) => name === words.at(-1))?.[1];
  if (value) return startingRight(literalsIn(value));
  if (partial.startsWith("-")) return startingRight(options.map(([name = ""]) => name));

  const takesValue = (word?: string) => options.some(([name, its]) => its && name === word);
  const given = words.filter(
    (word, index) => index > 0 && !word.startsWith("-") && !takesValue(words[index - 1]),
  );
  const argument = entry.args?.split(" ")[given.length] ?? "";
  if (!/\bID\b/.test(argument)) return startingRight(literalsIn(argument));
  const ids = new SpecStore(project, readTrust(project).specDirectory).ids();
  const matching = ids.filter((id) => id.includes(partial));
  // A shell would replace the typed part with the date that several ids share. Any part names a spec.
  return matching.length > 1 ? matching.map((id) => id.slice(id.indexOf(partial))) : matching;
}

/** Help writes choices as `start|stop`, and placeholders in capitals. */
const literalsIn = (usage: string) => usage.split("|").filter((word) => /^[a-z]+$/.test(word));
