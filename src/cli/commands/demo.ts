import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { simpleGit } from "simple-git";
import which from "which";
import { Refusal } from "../../../machines/refusal.js";
import type { Client } from "../../client/client.js";
import { connect, stopDaemon } from "../../client/connect.js";
import { packagePath } from "../../config/installation.js";
import { CONFIG_FILES, findProject } from "../../config/project.js";
import { grantTrust } from "../../config/trust.js";
import { describeEvent } from "../../documents/story.js";
import { duration } from "../../documents/text.js";
import type { SpecDetail, StreamMessage } from "../../protocol/status.js";
import { result, type Handler } from "../command.js";
import { detailText } from "../status-text.js";
import { paint } from "../terminal.js";

const example = (path: string) => packagePath(`examples/invoice/${path}`);

/** The owner's part: the box to tick in each decision file, and what the narrator says of it. */
const ownersPart = [
  { box: "Approve", why: "The spec has two criteria, each with a fault that its test must catch." },
  { box: "total", why: "The builder met a real choice, and asks instead of guessing." },
  { box: "fix-code", why: "The verifier found something that the builder's tests miss." },
];

export const demo: Handler = async ({ flag, progress }) => {
  if (!which.sync("git", { nothrow: true }))
    throw new Refusal(
      "NOT_FOUND",
      "The demo needs Git.",
      "Install it, and run `maestro demo` again.",
    );
  const start = performance.now();
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "maestro-demo-")));
  const root = join(folder, "invoice");
  const cleanUp = () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  // The daemon exits by itself once its project is gone.
  process.once("SIGINT", () => (cleanUp(), process.exit(130)));

  progress("The agents in this demo are scripts: no model is called, and no key is needed.");
  progress("The daemon, Git, the decision files and the proofs are real.\n");
  let client: Client | undefined;
  try {
    client = await setUp(folder, root);
    const spec = await play(client, progress);
    return result({
      json: { ...spec, repository: flag("keep") ? root : null },
      text: (safe) =>
        `\n${detailText(safe)}\n\nThat took ${duration(performance.now() - start)}. ${safe.repository ? `The repository, with its report, is ${safe.repository}` : "With --keep the repository stays, to look around in."}`,
      next: "Run `maestro init` in a project of your own.",
    });
  } finally {
    if (client) await stopDaemon(client);
    if (!flag("keep")) cleanUp();
  }
};

/** The demo has its own state and Git settings, so it neither reads nor changes the user's. */
async function setUp(folder: string, root: string): Promise<Client> {
  for (const name of Object.keys(process.env))
    if (/^(GIT|MAESTRO)_/.test(name)) delete process.env[name];
  Object.assign(process.env, {
    MAESTRO_STATE_DIR: join(folder, "state"),
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
  });
  cpSync(example("project"), root, { recursive: true });
  const agent = { command: ["node", example("agent.js")] };
  const config = { builder: agent, verifier: agent, checks: ["node --test"], notify: false };
  writeFileSync(
    join(root, CONFIG_FILES.typescript),
    `export default ${JSON.stringify(config, null, 2)};\n`,
  );

  const git = simpleGit({
    baseDir: root,
    allowEnvironment: ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM"],
  });
  await git
    .init(["--initial-branch=demo"])
    .addConfig("user.name", "Maestro demo")
    .addConfig("user.email", "demo@example.com");
  await git.raw(["add", "--verbose", "."]).commit("feat: total an invoice");
  await grantTrust(findProject(root));
  return connect({ cwd: root });
}

async function play(client: Client, say: (line: string) => void): Promise<SpecDetail> {
  const messages = await client.events();
  const { id } = await client.call("create", {
    title: "Totals include tax",
    text: readFileSync(example("spec.md"), "utf8"),
  });
  const moves = [...ownersPart];
  let answered: string | null = null;

  for await (const message of messages) {
    const line = narrate(message);
    if (line) say(line);
    if (message.kind !== "status" || message.status.working) continue;
    const { phase, hold, decisionFile, problems } = message.status;
    if (phase === "candidate-ready") return client.call("wait", { id });
    if (decisionFile === answered && !hold && problems.length === 0) continue;

    const move = moves.shift();
    if (!move || !decisionFile || hold || problems.length > 0)
      throw offScript(hold?.message ?? problems[0] ?? `The spec is ${phase}.`);
    say(
      `\n${paint.bold(move.why)}\n${speaker("owner")}ticks "${move.box}" in decisions/${basename(decisionFile)}, and saves`,
    );
    const text = readFileSync(decisionFile, "utf8");
    writeFileSync(
      decisionFile,
      text.replace(`[ ] ${move.box}`, `[x] ${move.box}`).replace("[ ] Submit", "[x] Submit"),
    );
    answered = decisionFile;
  }
  throw offScript("The daemon ended.");
}

const speaker = (name: string) => paint.dim(`  ${name.padEnd(11)}`);

function narrate(message: StreamMessage): string | undefined {
  if (message.kind !== "event") return undefined;
  const { event } = message;
  const line = speaker(event.actor) + describeEvent(event);
  if (event.type !== "attempt-rejected") return line;
  return `${line}\n\n${paint.bold("That test passes even with the code broken on purpose. It is hollow, and the proof caught it.")}`;
}

const offScript = (why: string) =>
  new Refusal(
    "INTERNAL",
    `The demo left its script. ${why}`,
    "Run it with --keep, and look at the repository's log.",
  );
