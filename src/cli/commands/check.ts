import { statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { limits } from "../../../machines/limits.js";
import { Refusal } from "../../../machines/refusal.js";
import { readTrust } from "../../config/trust.js";
import { parseSpec, type ParsedSpec } from "../../documents/spec.js";
import { count, listProblems } from "../../documents/text.js";
import { SPEC_FILE } from "../../store/contract-files.js";
import { readText } from "../../store/files.js";
import { result, type Handler, type Invocation } from "../command.js";
import { criteriaCount } from "../status-text.js";
import { indent, paint } from "../terminal.js";

export const check: Handler = async (call) => {
  const specs = (await targetsOf(call)).map(({ id, path }) => {
    const file = relative(".", path);
    const { criteria, problems, warnings } = parseFile(path, file);
    return {
      id,
      file,
      criteria: criteria.map(({ id: each, title }) => ({ id: each, title })),
      problems,
      warnings,
    };
  });
  const isSound = specs.every(({ problems }) => problems.length === 0);
  return result({
    json: { specs },
    text: (safe) =>
      safe.specs
        .map(({ id, file, criteria, problems, warnings }) =>
          [
            `${paint.bold(id)}: ${criteriaCount(criteria.length)}, ${count(problems.length, "problem")}`,
            problems.length > 0 && paint.red(indent(listProblems(file, problems))),
            warnings.length > 0 && paint.yellow(indent(listProblems(file, warnings))),
          ]
            .filter(Boolean)
            .join("\n"),
        )
        .join("\n") || "There are no specs yet.",
    next: isSound
      ? "Approve a draft with `maestro approve`."
      : "Mend the problems, then run `maestro check` again.",
    exitCode: isSound ? 0 : 1,
  });
};

async function targetsOf({
  project,
  args: [target],
  flag,
}: Invocation): Promise<{ id: string; path: string }[]> {
  if (target && flag("all"))
    throw new Refusal("USAGE", "Give a spec or --all, not both.", "See `maestro check --help`.");
  if (target && statSync(target, { throwIfNoEntry: false })?.isFile())
    return [{ id: target, path: resolve(target) }];
  if (target && /\/|\.md$/.test(target))
    throw new Refusal(
      "NOT_FOUND",
      `There is no file ${target}.`,
      "Give the path of a spec, or a spec's id.",
    );

  const { SpecStore } = await import("../../store/spec-store.js");
  const store = new SpecStore(project, readTrust(project).specDirectory);
  const specs = flag("all")
    ? store.all()
    : [
        store.find(
          target,
          ({ phase }) => phase === "drafting-spec",
          ({ isOpen }) => isOpen,
        ),
      ];
  return specs.map(({ id, folder }) => ({ id, path: join(folder, SPEC_FILE) }));
}

/** A file that cannot be read is one spec's problem, and does not hide the others'. */
function parseFile(path: string, name: string): ParsedSpec {
  const unreadable = (message: string) => ({
    title: null,
    criteria: [],
    problems: [{ line: 1, message }],
    warnings: [],
  });
  try {
    const text = readText(path, name, limits.documentBytes);
    return text === null ? unreadable("The file is missing.") : parseSpec(text);
  } catch (error) {
    if (error instanceof Refusal) return unreadable(`${error.message} ${error.hint}`);
    throw error;
  }
}
