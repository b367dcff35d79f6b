import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { evaluateConfig } from "../../config/load.js";
import { CONFIG_FILES } from "../../config/project.js";
import { findConfigFile } from "../../config/source.js";
import { grantTrust } from "../../config/trust.js";
import { readBytes } from "../../store/files.js";
import { commitPaths } from "../../workspace/commit.js";
import { openGit } from "../../workspace/open-checkout.js";
import { gitOperation } from "../../workspace/repository.js";
import { refreshDaemon, refuseInsideRun } from "../access.js";
import { result, type Handler } from "../command.js";
import { formatterIgnoreFiles, installedAgents, testCommand } from "../project-survey.js";

interface Choices {
  builder: string;
  verifier: string;
  check: string;
}

export const init: Handler = async ({ project, flag, interactive }) => {
  refuseInsideRun();
  const { root } = project;
  const git = openGit(project, process.env);
  const ignoreFiles = formatterIgnoreFiles(root);
  const before = ignoreFiles.length > 0 ? await git?.status(ignoreFiles) : undefined;
  const ownersEdits = [...(before?.changed ?? []), ...(before?.untracked ?? [])];

  const kept = findConfigFile(root);
  const choices = kept ? undefined : await choose(root, interactive && !flag("yes"));
  if (choices) writeFileSync(join(root, CONFIG_FILES.typescript), configText(choices));
  const config = await evaluateConfig(root, await grantTrust(project));

  // A formatter would rewrite the records, and could not know the style of the generated config.
  const entries = [`${config.specDirectory}/`, ...(kept ? [] : [CONFIG_FILES.typescript])];
  const written = [
    ...(kept ? [] : [CONFIG_FILES.typescript]),
    ...ignoreFiles.filter((file) => addLines(join(root, file), entries)),
  ];

  const own = written.filter((file) => !ownersEdits.includes(file));
  const mayCommit = git && config.git.commit && !gitOperation(git.repository);
  const outcome = mayCommit
    ? await commitPaths(git, own, { message: "chore: set up maestro", hooks: false })
    : undefined;
  await refreshDaemon(project);

  const problem = outcome && "message" in outcome ? outcome.message : null;
  return result({
    json: {
      root,
      config: kept ?? CONFIG_FILES.typescript,
      written,
      committed: outcome?.kind === "made" ? own : [],
      problem,
      trusted: true,
    },
    text: (safe) =>
      [
        kept && `Kept ${kept}.`,
        ...safe.written.map(
          (file) => `Wrote ${file}${safe.committed.includes(file) ? ", and committed it" : ""}.`,
        ),
        choices &&
          `The builder is ${choices.builder}, and the verifier is ${choices.verifier}. ${choices.check ? `Every build must pass \`${choices.check}\`.` : "No test command was found: add yours to `checks`."}`,
        choices?.builder === "external" &&
          "With external, you or an agent that you drive do the work, by `maestro brief` and `maestro handoff`.",
        safe.problem && `Git could not commit: ${safe.problem}`,
        "This checkout is trusted.",
      ]
        .filter(Boolean)
        .join("\n"),
    next: 'Begin a spec with `maestro new "title"`.',
  });
};

async function choose(root: string, mayAsk: boolean): Promise<Choices> {
  const agents = [...installedAgents(), "external"];
  const [first = "external"] = agents;
  const check = testCommand(root) ?? "";
  if (!mayAsk) return { builder: first, verifier: first, check };

  const { select, text } = await import("../prompts.js");
  const options = agents.map((value) => ({
    value,
    hint: value === "external" ? "you, or an agent that you drive" : "installed",
  }));
  return {
    builder: await select("Which agent builds?", options),
    verifier: await select("Which agent verifies?", options),
    check: (
      await text("Which command must pass after every build? (empty for none)", {
        initialValue: check,
      })
    ).trim(),
  };
}

const configText = ({
  builder,
  verifier,
  check,
}: Choices) => `// After a change here, run \`maestro trust\`.
export default {
  builder: { agent: ${JSON.stringify(builder)} },
  verifier: { agent: ${JSON.stringify(verifier)} },
${builder === "external" ? "  simplifier: false,\n" : ""}  checks: ${JSON.stringify(check ? [check] : [])},
};
`;

/** Returns whether any line was missing. */
function addLines(path: string, lines: string[]): boolean {
  const text = readBytes(path)?.toString() ?? "";
  const bare = (line: string) => line.trim().replace(/^\/|\/$/g, "");
  const missing = lines.filter((line) => !text.split("\n").map(bare).includes(bare(line)));
  const end = text.includes("\r\n") ? "\r\n" : "\n";
  if (missing.length > 0)
    appendFileSync(path, (text === "" || text.endsWith("\n") ? "" : end) + missing.join(end) + end);
  return missing.length > 0;
}
