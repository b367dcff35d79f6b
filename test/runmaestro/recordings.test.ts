import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { REPOSITORY } from "../support/sandbox.js";
import { Bridge } from "./bridge.js";

const FOLDER = join(REPOSITORY, "../shared/samples/runmaestro");
const recording = (name) => readFileSync(join(FOLDER, `${name}.txt`), "utf8");

beforeEach(({ skip }) => skip(!existsSync(FOLDER), `The recordings are not in ${FOLDER}.`));

const RUN = ["run-doc", "run", "a.md", "--agent", "a1"];
const failed = (words) => ({
  exit: 1,
  outcome: "failed",
  stop: { reason: expect.stringContaining(words) },
});

// Each is the command that is answered, the bridge's arguments, how the recording ended, and the result.
const cases = {
  ok: [RUN, {}, { exit: 0, outcome: "finished", tasks: 3, iterations: 3, tokens: 360, cost: 0.03 }],
  playbook: [RUN, {}, { exit: 0, tasks: 1, cost: 0.01 }],
  hitl: [RUN, {}, { exit: 0, tasks: 1 }],
  "dry-run": [RUN, {}, { exit: 0, tasks: 0, iterations: 0, cost: 0 }],
  halt: [RUN, {}, { exit: 1, outcome: "halted", cost: 0.01, stop: { reason: "build broken" } }],
  "halt-present": [RUN, {}, { exit: 1, outcome: "halted" }],
  stall: [RUN, { neverEnds: true }, { exit: 1, outcome: "stalled", tasks: 0 }],
  "no-tasks": [RUN, {}, failed("No unchecked tasks")],
  "bad-agent": [RUN, { exit: 1 }, failed("Agent not found: zz")],
  "missing-doc": [RUN, { exit: 1 }, failed("File not found: nope.md")],
  goal: [
    ["goal-run", "goal", "a1", "do it"],
    {},
    { exit: 0, iterations: 1, tokens: 120, cost: 0.01 },
  ],
  "create-agent": [
    ["create-agent", "init", "--channel", "codex"],
    { exit: 1 },
    { exit: 3, error: { message: "The RunMaestro desktop app is not running." } },
  ],
  "list-agents": [["list", "list", "agents"], {}, { exit: 0, 0: { name: "Stub" } }],
  "list-playbooks": [["list", "list", "playbooks"], {}, { exit: 0, 0: { id: "pb1" } }],
  "show-playbook": [
    ["show", "run", "playbook:pb1"],
    {},
    { error: { message: "There is no document /project/ws/.maestro/playbooks/pb.md." } },
  ],
};

test("every recording has a case", () => {
  expect(readdirSync(FOLDER).toSorted()).toEqual(
    Object.keys(cases)
      .map((name) => `${name}.txt`)
      .toSorted(),
  );
});

test.each(Object.entries(cases))("%s", async (name, [[command, ...args], ending, expected]) => {
  const project = new Bridge({
    files: { "a.md": "- [ ] one\n" },
    answers: { [command]: { stdout: recording(name), ...ending } },
  });
  expect(await project.bridge(...args)).toMatchObject(expected);
});

test("a build that passes an approval, as in hitl, is never given one", async () => {
  const project = new Bridge({
    files: { "g.md": '<!-- MAESTRO:HITL reason="Look" -->\n- [ ] approve\n' },
    answers: { "run-doc": { stdout: recording("hitl") } },
  });
  expect(await project.bridge("run", "g.md", "-a", "a1")).toMatchObject({
    exit: 1,
    outcome: "gated",
  });
  expect(project.calls).toEqual([]);
});
