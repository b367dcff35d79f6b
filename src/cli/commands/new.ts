import { basename, relative, resolve } from "node:path";
import { limits } from "../../../machines/limits.js";
import { Refusal } from "../../../machines/refusal.js";
import { listProblems } from "../../documents/text.js";
import { readText } from "../../store/files.js";
import { trustedDaemon } from "../access.js";
import { result, type Handler, type Invocation, type Result } from "../command.js";
import { criteriaCount } from "../status-text.js";
import { indent, paint } from "../terminal.js";

const approving = (id: string) =>
  `tick Approve in decisions/A1.md beside it, or run \`maestro approve ${id}\``;

export const create: Handler = async (call) => {
  const [title, from] = [call.args.join(" "), call.option("from")];
  if (from !== undefined) return createFrom(call, title, from);
  const json = await (await trustedDaemon(call)).call("create", { title });
  return result({
    json,
    text: ({ path }) => `Created ${relative(".", path)}`,
    next: `Write the spec, then ${approving(json.id)}.`,
  });
};

async function createFrom(call: Invocation, title: string, from: string): Promise<Result> {
  const source = readSource(from);
  const [{ importSpec }, { parseSpec }] = await Promise.all([
    import("../../documents/spec-import.js"),
    import("../../documents/spec.js"),
  ]);
  // The draft gets committed, so it names no folder outside the project.
  const inProject = relative(call.project.root, resolve(from));
  const sourceName = inProject.startsWith("../") ? basename(from) : inProject;
  const { text, found, skipped } = importSpec(title, sourceName, source);
  const { criteria, problems } = parseSpec(text);
  const { id, path } = await (await trustedDaemon(call)).call("create", { title, text });
  return result({
    json: {
      id,
      path,
      from,
      criteria: criteria.map((each) => ({ id: each.id, title: each.title })),
      problems,
      skipped,
    },
    text(safe) {
      const file = relative(".", safe.path);
      return [
        found > 0
          ? `Created ${file}, with ${criteriaCount(found)} from ${safe.from}`
          : `Created ${file}. No criteria were found in ${safe.from}, so its text is the description.`,
        skipped.length > 0 && paint.yellow(indent(listProblems(safe.from, safe.skipped))),
        problems.length > 0 && paint.red(indent(listProblems(file, safe.problems))),
      ]
        .filter(Boolean)
        .join("\n");
    },
    next:
      problems.length > 0
        ? `Mend the spec, then run \`maestro check ${id}\`.`
        : `Read the spec, and add a Probe or Breakage where you have one in mind. Then ${approving(id)}.`,
  });
}

function readSource(file: string): string {
  const text = readText(resolve(file), file, limits.documentBytes);
  if (text === null) {
    throw new Refusal(
      "NOT_FOUND",
      `There is no file ${file}.`,
      "Name one Markdown file: spec.md for OpenSpec and Spec Kit, requirements.md for Kiro.",
    );
  }
  if (!text.trim())
    throw new Refusal("USAGE", `${file} is empty.`, "Leave out --from to begin afresh.");
  if (text.includes("\0"))
    throw new Refusal("USAGE", `${file} is not UTF-8 text.`, "Save it again as UTF-8.");
  return text;
}
