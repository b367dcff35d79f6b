import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Bridge, installStandIn, lines, TICK } from "./bridge.js";

const GATED =
  '- [ ] draft\n<!-- MAESTRO:HITL reason="Risky" artifact="plan.md" -->\n- [ ] approve\n- [ ] ship\n';
const ONE = { "a.md": "- [ ] one\n" };
const run = (project, ...args) => project.bridge("run", "a.md", "--agent", "a1", ...args);
const valueOf = (call, flag) => call[call.indexOf(flag) + 1];

test("a folder's documents run one at a time, with the bridge's prompt", async () => {
  const project = new Bridge({
    files: {
      ".maestro/playbooks/p/10-c.md": "- [ ] three\n",
      ".maestro/playbooks/p/2-b.md": "- [ ] one\n- [ ] two\n",
      ".maestro/playbooks/p/1-a.md": "- [x] zero\n",
    },
    answers: { "auto-run": {} },
  });
  const options = ["--model", "m", "--effort", "high", "--save-as", "Nightly"];
  const { code, stdout } = await project.cli("runmaestro", "run", "p", "-a", "a1", ...options);
  expect(stdout.replace(/, in .*/, "")).toMatchInlineSnapshot(`
    "Saved the playbook Nightly
    1-a.md: finished already
    2-b.md: 2 open tasks
    A task has started
    It ended: Did it.
    A task has started
    It ended: Did it.
    10-c.md: 1 open task
    A task has started
    It ended: Did it.

    Finished.
    3 tasks, 3 iterations, 360 tokens, $0.03

    Next: Review the changes.
    "
  `);
  expect(code).toBe(0);
  expect(project.done).toEqual(["one", "two", "three"]);

  const [a, b, c] = ["1-a", "2-b", "10-c"].map((name) =>
    project.path(`.maestro/playbooks/p/${name}.md`),
  );
  const rest = ["--agent", "a1", "--model", "m", "--effort", "high", "--no-synopsis", "--prompt"];
  expect(project.calls).toEqual([
    ["auto-run", a, b, c, "-a", "a1", "--save-as", "Nightly"],
    ["run-doc", b, ...rest, expect.stringContaining("Never push"), "--json"],
    ["run-doc", c, ...rest, expect.stringContaining(c), "--json"],
  ]);
});

test("a run stops before an approval, and goes on once the owner has ticked it", async () => {
  const project = new Bridge({
    files: { "a.md": GATED.replaceAll("\n", "\r\n"), "b.md": "- [ ] later\n" },
  });
  expect(await run(project, "b.md")).toMatchObject({
    exit: 1,
    outcome: "gated",
    tasks: 1,
    stop: { document: project.path("a.md"), line: 3, reason: "Risky", artifact: "plan.md" },
  });
  expect(project.read("a.md")).toBe(GATED.replace("[ ]", "[x]").replaceAll("\n", "\r\n"));
  expect(readdirSync(project.root)).toEqual(["a.md", "b.md"]);

  const again = await project.cli("runmaestro", "run", "a.md", "b.md", "--agent", "a1");
  expect(again.stdout.replace(/, in .*/, "")).toMatchInlineSnapshot(`
    "
    Waiting for approval at a.md:3: Risky
    To review: plan.md
    0 tasks, 0 iterations, 0 tokens, $0.00

    Next: To approve, tick that task in the document. Then run the same command again.
    "
  `);
  expect(project.done).toEqual(["draft"]);

  project.edit("a.md", (text) => text.replace("[ ] approve", "[x] approve"));
  expect(await run(project, "b.md")).toMatchObject({ exit: 0, outcome: "finished", tasks: 2 });
  expect(project.done).toEqual(["draft", "ship\r", "later"]);
});

test("the owner's edits during a gated run are kept beside the agent's", async () => {
  const edit = (script) => `sed '${script}' a.md > b.tmp; mv b.tmp a.md; ${TICK}`;
  const project = new Bridge({ files: { "a.md": `# Old\n\n${GATED}` }, agent: edit("s/Old/New/") });
  expect((await run(project)).outcome).toBe("gated");
  expect(project.read("a.md")).toBe(`# New\n\n${GATED.replace("[ ]", "[x]")}`);

  project.write({ "a.md": GATED });
  installStandIn(project, { agent: edit("s/draft/sketch/") });
  const { error } = await run(project);
  expect(project.read("a.md")).toBe(GATED.replace("draft", "sketch"));
  expect(project.read(/version is (.*)\.$/.exec(error.message)[1])).toBe("- [x] draft\n");
});

test("an approval that is given while the agent works lets the run go on", async () => {
  const approve = `sed 's/\\[ \\] approve/[x] approve/' a.md > b.tmp; mv b.tmp a.md`;
  const project = new Bridge({ files: { "a.md": GATED }, agent: `${approve}; ${TICK}` });
  expect(await run(project)).toMatchObject({ exit: 0, tasks: 2 });
  expect(project.done).toEqual(["draft", "ship"]);
});

test("a task that is never ticked ends the run, and leaves no process", async () => {
  const project = new Bridge({
    files: { "a.md": "- [ ] one\n- [ ] two\n" },
    agent: `if [ $TURN = 1 ]; then ${TICK}; else printf 'No \\033[2Jluck'; fi`,
  });
  const outcome = await run(project);
  expect(outcome).toMatchObject({ exit: 1, outcome: "stalled", tasks: 1 });
  expect(outcome.stop.reason).toContain("luck");
  expect(outcome.progress).not.toContain("\x1b");
  await expect.poll(() => project.processes()).toEqual([]);
});

test("tasks that each take three starts are no stall", async () => {
  const project = new Bridge({
    files: { "a.md": "- [ ] one\n- [ ] two\n- [ ] three\n" },
    agent: `[ $((TURN % 3)) = 0 ] || exit 0; ${TICK}`,
  });
  expect(await run(project)).toMatchObject({
    exit: 0,
    tasks: 3,
    iterations: 9,
    tokens: 1080,
    cost: 0.09,
  });
});

test("an agent that stays silent is stopped", async () => {
  const project = new Bridge({ files: ONE, answers: { "run-doc": { neverEnds: true } } });
  expect(await run(project, "--patience", "0.001")).toMatchObject({ exit: 1, outcome: "stalled" });
});

test("a halt stops the documents that follow, until its marker is removed", async () => {
  const project = new Bridge({
    files: { ...ONE, "b.md": "- [ ] two\n" },
    agent: `${TICK}; echo '<!-- maestro:halt: no database -->' >> "$DOC"`,
  });
  const halted = { exit: 1, outcome: "halted", stop: { reason: "no database", line: 2 } };
  expect(await run(project, "b.md")).toMatchObject(halted);
  expect(await run(project, "b.md")).toMatchObject(halted);
  expect(project.done).toEqual(["one"]);
});

test.each(["SIGINT", "SIGKILL"])("%s ends maestro-cli and its agent too", async (signal) => {
  const project = new Bridge({ files: ONE, agent: 'touch "$SANDBOX/started"; sleep 600' });
  const running = project.cli("runmaestro", "run", "a.md", "--agent", "a1");
  await expect.poll(() => project.exists(join(project.base, "started"))).toBe(true);
  project.kill(running.pid, signal);
  expect((await running).stdout.includes("Interrupted")).toBe(signal === "SIGINT");
  await expect.poll(() => project.processes()).toEqual([]);
});

const complete = { type: "complete", success: true };
test.each([
  [{ type: "document_gated", reason: "Look", line: 1 }, "gated"],
  [{ type: "document_stalled", reason: "Stuck\u2028here", remainingTasks: 1 }, "stalled"],
  [{ type: "halt", reason: null }, "halted"],
  [{ type: "error", message: "Out of credit" }, "failed"],
])("the event %j exits 1, though maestro-cli exits 0", async (event, outcome) => {
  const stdout = `null\n{ torn\n${lines({ type: "model_resolution" }, event, complete)}`;
  const project = new Bridge({ files: ONE, answers: { "run-doc": { stdout } } });
  expect(await run(project)).toMatchObject({ exit: 1, outcome });
});

test("a run that ends without a word is no success", async () => {
  const project = new Bridge({ files: ONE, answers: { "run-doc": { stdout: "Bye\n" } } });
  expect(await run(project)).toMatchObject({ exit: 1, error: { code: "RUNMAESTRO_FAILED" } });
});

test("a playbook's documents keep its prompt, and stop at approvals too", async () => {
  const project = new Bridge({ files: { "books/a.md": GATED } });
  const playbook = {
    agentId: "its-own",
    folderPath: project.path("books"),
    prompt: "Write in French.",
    loopEnabled: true,
    documents: [{ filename: "a" }],
  };
  installStandIn(project, { answers: { show: { stdout: JSON.stringify(playbook, null, 2) } } });
  expect(await project.bridge("run", "playbook:pb1")).toMatchObject({
    outcome: "gated",
    progress: expect.stringContaining("it runs once"),
  });
  const [show, dispatch] = project.calls;
  expect(show).toEqual(["show", "playbook", "pb1", "--json"]);
  expect(valueOf(dispatch, "--agent")).toBe("its-own");
  expect(valueOf(dispatch, "--prompt")).toMatch(/^Write in French\.[^]*Never push/);
});

test.each([
  [["run", "a.md"], "--agent is missing"],
  [["run", "a.md", "nope.md", "-a", "a1"], "nope.md"],
  [["run", "prose.md", "-a", "a1"], "no task"],
  [["run", "a.md", "playbook:x", "-a", "a1"], "documents or one playbook"],
  [["goal", "a1", "x", "--max-iterations", "1.5"], "--max-iterations takes"],
  [["goal", "a1", " "], "objective is empty"],
])("%j is refused before any work", async (args, words) => {
  const project = new Bridge({ files: { ...ONE, "prose.md": "Words.\n" } });
  expect((await project.bridge(...args)).error.message).toContain(words);
  expect(project.calls).toEqual([]);
});

const iteration = (progress) => ({ type: "goal_iteration_complete", progress });

test("a goal carries the rule against pushing, and exits 1 if it is not reached", async () => {
  const end = { type: "goal_complete", success: false, exitReason: "max-iterations", totalCost: 2 };
  const project = new Bridge({ answers: { "goal-run": { stdout: lines(iteration(40), end) } } });
  const limits = ["--exit-criteria", "No warnings", "--max-iterations", "1"];
  expect(await project.bridge("goal", "a1", "Tidy {{DATE}}", ...limits)).toMatchObject({
    exit: 1,
    outcome: "halted",
    iterations: 1,
    cost: 2,
  });
  expect(project.calls).toEqual([
    [
      "goal-run",
      "a1",
      expect.stringMatching(/^Tidy \{\{ DATE \}\}\n\nNever push/),
      ...limits,
      "--json",
    ],
  ]);
});

test("a goal that gets no further is stopped", async () => {
  const stdout = lines(...[10, 10, 30, 20, 30, 30].map(iteration));
  const project = new Bridge({ answers: { "goal-run": { stdout, neverEnds: true } } });
  expect(await project.bridge("goal", "a1", "Tidy")).toMatchObject({
    exit: 1,
    stop: { kind: "stalled", reason: expect.stringContaining("30%") },
  });
});
