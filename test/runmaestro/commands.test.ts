import { join } from "node:path";
import { expect, test } from "vitest";
import { failureOf } from "../../src/runners/runmaestro/failures.js";
import { installedProviders } from "../../src/runners/runmaestro/providers.js";
import { Bridge, lines } from "./bridge.js";

const created = {
  "create-agent": {
    stdout: `[log] Hello {\n  a: 1\n}\n${lines({ success: true, agentId: "a1" })}`,
  },
};

/** Nothing else is on its PATH, so the machine's own providers are not found. */
function withProviders(...programs) {
  const project = new Bridge({ answers: created });
  project.env.PATH = project.bin;
  for (const program of programs) project.write({ [join(project.bin, program)]: "#!/bin/sh\n" });
  return project;
}

test("providers are found by their programs", () => {
  const { env } = withProviders("qwen", "claude", "droid", "gemini");
  expect(installedProviders(env)).toEqual(["claude-code", "factory-droid", "qwen3-coder"]);
});

test("init makes an agent that is named after the folder, with the only provider", async () => {
  const project = withProviders("claude");
  const { stdout } = await project.cli("runmaestro", "init");
  expect(stdout).toMatch(/Its id is a1\n\nNext: .*agentId: "a1"/);
  const folder = project.path(".maestro/playbooks");
  expect(project.calls).toEqual([
    [
      "create-agent",
      "project",
      "-d",
      project.root,
      "-t",
      "claude-code",
      "--auto-run-folder",
      folder,
      "--json",
    ],
  ]);
});

test("without a terminal, init does not guess among providers", async () => {
  const project = withProviders("claude", "codex");
  expect(await project.bridge("init")).toMatchObject({
    exit: 2,
    error: { message: expect.stringContaining("claude-code, codex") },
  });
  project.write({ "web/index.html": "" });
  expect(
    await project.bridge("init", "--channel", "new-one", "--name", "Web", "--workspace", "web"),
  ).toMatchObject({
    agentId: "a1",
    name: "Web",
    type: "new-one",
    autoRunFolder: project.path("web/.maestro/playbooks"),
  });
});

test("list, show and remove-playbook are passed through", async () => {
  const answer = { stdout: "\x1b[1mNightly\x1b[0m \x07\n" };
  const project = new Bridge({
    answers: { list: answer, show: answer, "remove-playbook": answer },
  });
  const calls = [
    ["list", "playbooks", "-a", "a1"],
    ["show", "playbook", "p"],
    ["remove-playbook", "a1", "p"],
  ];
  for (const args of calls)
    expect((await project.cli("runmaestro", ...args)).stdout).toMatch(
      /^Nightly \ufffd?\n*\nNext: /,
    );
  expect(project.calls).toEqual(calls);
});

test.each([
  [1, "Disk full", "RUNMAESTRO_FAILED", "It said: Disk full"],
  [1, "Error: Maestro desktop app is not running", "RUNMAESTRO_NOT_RUNNING", "app is not running"],
  [1, "error: unknown option '--save-as'", "RUNMAESTRO_TOO_OLD", "lacks the option `--save-as`"],
  [2, "", "USAGE", "did not accept"],
  [3, "", "RUNMAESTRO_NOT_RUNNING", "app is not running"],
  [4, "", "RUNMAESTRO_TOO_OLD", "too old"],
  [5, "", "TIMED_OUT", "did not answer"],
  [137, "", "RUNMAESTRO_FAILED", "exit code 137"],
])("exit %i with %j is %s", (exit, said, code, words) => {
  expect(failureOf(exit, said)).toMatchObject({ code, message: expect.stringContaining(words) });
});

test.each([3, 4, 5])("exit code %i is passed on", async (exit) => {
  const project = new Bridge({ answers: { list: { exit } } });
  expect((await project.bridge("list", "agents")).exit).toBe(exit);
});

test("a missing maestro-cli, command or flag says what to install", async () => {
  const project = new Bridge({ files: { "a.md": "- [ ] one\n" }, isOld: true });
  const lacks = (words) => ({
    exit: 4,
    error: { message: expect.stringContaining(words), hint: expect.stringContaining("Install") },
  });
  expect(await project.bridge("goal", "a1", "Tidy")).toMatchObject(lacks("`goal-run`"));
  expect(await project.bridge("run", "a.md", "-a", "a1", "--model", "m")).toMatchObject(
    lacks("--model"),
  );
  expect(project.calls).toEqual([]);

  project.env.PATH = project.bin;
  project.write({ [join(project.bin, "maestro-cli")]: null });
  expect(await project.bridge("list", "agents")).toMatchObject({
    ...lacks("not on the PATH"),
    exit: 1,
  });
});

test("each subcommand has its own help, and an unknown one is a usage error", async () => {
  const project = new Bridge();
  expect((await project.bridge()).help).toMatch(/init[^]*plan[^]*remove-playbook/);
  expect((await project.cli("help", "runmaestro", "run")).stdout).toContain("-a, --agent ID");
  expect(await project.bridge("constructor")).toMatchObject({ exit: 2, error: { code: "USAGE" } });
});

test("an agent in a run cannot dispatch work", async () => {
  const project = new Bridge();
  project.env.MAESTRO_RUN_TOKEN = "token";
  expect((await project.bridge("goal", "a1", "Tidy")).error.code).toBe("OWNER_ONLY");
});
