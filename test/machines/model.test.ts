import { describe, expect, test } from "vitest";
import { toDirectedGraph } from "xstate/graph";
import { decide } from "../../machines/decide.js";
import { evolve } from "../../machines/evolve.js";
import { phases } from "../../machines/phases.js";
import { Refusal } from "../../machines/refusal.js";
import { initialState } from "../../machines/state.js";
import { workflowMachine } from "../../machines/workflow-machine.js";
import { after, apply, everyCommand, pathTo } from "../support/history.js";

const attempt = (state, command) => {
  try {
    return apply(state, command);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
};

/** Every step that `decide` allows from any reachable state, as "phase –event→ phase". */
function walk() {
  const kindOf = ({ phase, run, hold, approval, results }) =>
    JSON.stringify([
      phase,
      run?.attempt,
      run?.handoff,
      !!hold,
      approval?.contract.hash,
      results.at(-1)?.findings.length,
    ]);
  const steps = new Set();
  const states = new Map([[kindOf(initialState), initialState]]);
  for (const state of states.values()) {
    for (const command of Object.values({
      ...everyCommand,
      first: pathTo["ready-for-builder"][1],
    })) {
      if (!attempt(state, command)) continue;
      let next = state;
      for (const event of decide(command, state)) {
        const { phase } = next;
        next = evolve(next, { ...event, at: "2027-01-01T00:00:00.000Z" });
        steps.add(`${phase} –${event.type}→ ${next.phase}`);
      }
      if (!states.has(kindOf(next))) states.set(kindOf(next), next);
    }
  }
  return steps;
}

test("commands walk every edge of the machine, and no other", () => {
  const edges = toDirectedGraph(workflowMachine).children.flatMap((node) => node.edges);
  const drawn = edges.map(
    ({ source, label, target }) => `${source.key} –${label.text}→ ${target.key}`,
  );
  expect([...walk()].toSorted()).toEqual([...new Set(drawn)].toSorted());
});

test("the machine has exactly the named phases", () => {
  expect(Object.keys(workflowMachine.states)).toEqual([...phases]);
});

/** For each phase, the commands that it takes and where each leads. All others are refused. */
const taken = {
  "drafting-spec": {
    approve: "ready-for-builder",
    "request-run": "=",
    pause: "=",
    abandon: "abandoned",
  },
  "ready-for-builder": {
    approve: "=",
    "approve --keep": "=",
    "request-run": "=",
    pause: "=",
    abandon: "abandoned",
    hold: "=",
    "start builder": "builder-running",
  },
  "builder-running": {
    pause: "ready-for-builder",
    abandon: "abandoned",
    "resume-run": "=",
    "hand off done": "=",
    "hand off escalation": "=",
    "judge build proven": "ready-for-verifier",
    "judge build survived": "=",
    "fail-run": "ready-for-builder",
    "stop-run": "ready-for-builder",
  },
  "escalation-decision": {
    approve: "ready-for-builder",
    "approve --keep": "=",
    "request-run": "=",
    "decide E1=a": "ready-for-builder",
    "decide E1=revise-spec": "drafting-spec",
    pause: "=",
    abandon: "abandoned",
  },
  "ready-for-verifier": {
    approve: "ready-for-builder",
    "approve --keep": "=",
    "request-run": "=",
    pause: "=",
    abandon: "abandoned",
    hold: "=",
    recheck: "=",
    "start verifier": "verifier-running",
  },
  "verifier-running": {
    pause: "ready-for-verifier",
    abandon: "abandoned",
    "resume-run": "=",
    "hand off findings": "=",
    "hand off no findings": "=",
    "judge verification proven": "simplifier-running",
    "judge verification inconclusive": "=",
    "fail-run": "ready-for-verifier",
    "stop-run": "ready-for-verifier",
  },
  "findings-decision": {
    approve: "ready-for-builder",
    "approve --keep": "=",
    "request-run": "=",
    "decide F1=fix-code": "ready-for-builder",
    "decide F1=reject": "simplifier-running",
    "decide F1=revise-spec": "drafting-spec",
    pause: "=",
    abandon: "abandoned",
  },
  "simplifier-running": {
    pause: "=",
    abandon: "abandoned",
    "resume-run": "=",
    "hand off summary": "=",
    "hand off no findings": "=",
    "retry-simplifier": "=",
    finish: "candidate-ready",
    "stop-run": "=",
  },
  "candidate-ready": {
    approve: "ready-for-builder",
    "approve --keep": "=",
    "reopen --note": "ready-for-builder",
    "reopen --verify": "ready-for-verifier",
  },
  abandoned: {},
};

describe.each(phases)("in %s", (phase) => {
  test("each command is taken or refused as the table says", () => {
    const state = after(pathTo[phase]);
    expect(state.phase).toBe(phase);
    const outcomes = Object.entries(everyCommand).flatMap(([name, command]) => {
      const next = attempt(state, command);
      return next ? [[name, next.phase === phase ? "=" : next.phase]] : [];
    });
    expect(Object.fromEntries(outcomes)).toEqual(taken[phase]);
  });
});
