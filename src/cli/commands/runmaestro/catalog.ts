import type { CommandEntry } from "../../command.js";

const dispatch = () => import("./dispatch.js");
const library = () => import("./library.js");

const patience = {
  "patience MINUTES": "Stop an agent that is silent for this long; 60 by default",
};

export const subcommands: Record<string, CommandEntry> = {
  init: {
    summary: "Make a RunMaestro agent for this project",
    example: "maestro runmaestro init --channel codex",
    options: {
      "name NAME": "The agent's name; the folder's by default",
      "channel TYPE": "The provider, such as claude-code or codex. Nothing is asked then",
      "workspace DIR": "Where the agent works; the project root by default",
    },
    load: async () => (await import("./init.js")).init,
  },
  plan: {
    args: "[ID]",
    summary: "Write a spec or an execution graph as Auto Run documents",
    example: "maestro runmaestro plan --graph plan.json",
    options: {
      "graph FILE": "A planner's graph, instead of a spec",
      "out DIR": "The folder to write to; .maestro/playbooks/<slug> by default",
      force: "Replace documents that have ticked tasks",
    },
    load: async () => (await import("./plan.js")).plan,
  },
  run: {
    args: "DOC…|playbook:ID",
    summary: "Run documents, folders of them or a playbook, as far as the first approval",
    example: "maestro runmaestro run .maestro/playbooks/totals --agent AGENT",
    options: {
      "agent ID": "The agent; for a playbook, its own by default",
      "model MODEL": "Instead of the agent's model",
      "effort EFFORT": "Instead of the agent's effort",
      "save-as NAME": "First save the documents as a playbook",
      ...patience,
    },
    shorts: { agent: "a" },
    load: async () => (await dispatch()).run,
  },
  goal: {
    args: "AGENT OBJECTIVE",
    summary: "Let an agent work towards an objective",
    example: 'maestro runmaestro goal AGENT "Remove the lint warnings" --max-iterations 5',
    options: {
      "exit-criteria TEXT": "How the agent knows that it is there",
      "max-iterations N": "Give up after this many",
      ...patience,
    },
    load: async () => (await dispatch()).goal,
  },
  list: {
    args: "agents|playbooks",
    summary: "List RunMaestro's agents or playbooks",
    example: "maestro runmaestro list playbooks -a AGENT",
    options: { "agent ID": "Only this agent's playbooks" },
    shorts: { agent: "a" },
    load: async () => (await library()).list,
  },
  show: {
    args: "playbook ID",
    summary: "Show a playbook and its documents",
    example: "maestro runmaestro show playbook PLAYBOOK",
    load: async () => (await library()).show,
  },
  "remove-playbook": {
    args: "AGENT ID",
    summary: "Remove a playbook from an agent",
    example: "maestro runmaestro remove-playbook AGENT PLAYBOOK",
    load: async () => (await library()).removePlaybook,
  },
};
