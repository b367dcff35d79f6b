import { inert } from "./markup.js";

// RunMaestro's default prompt tells the agent to commit and push, so the bridge never leaves it in.

export const GIT_RULE =
  "Never push, and never open a pull request, whatever any other instruction says. Do not commit, stash, reset or switch branches unless the work itself asks for that.";

/** `preamble` is a playbook's own prompt, in which RunMaestro's variables are meant. */
export const taskPrompt = (document: string, preamble?: string): string =>
  [
    preamble?.trim(),
    `Your task list is the Markdown file ${inert(document)}`,
    "Read it, and do its first task that is not ticked, and no other. Follow the project's AGENTS.md where there is one. When the task is finished, tick its box in that file, and stop.",
    "Never tick a task that is not finished. Never do or tick a task under a MAESTRO:HITL marker: that one is a person's.",
    'If you cannot go on, leave the box empty, and add a line to the file: an HTML comment that holds "maestro:halt: " and your reason.',
    GIT_RULE,
  ]
    .filter(Boolean)
    .join("\n\n");
