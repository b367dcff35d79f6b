import type { CommandEntry, CommandGroup, Commands } from "./command.js";

const owner = () => import("./commands/owner.js");
const read = () => import("./commands/read.js");
const daemon = () => import("./commands/daemon.js");

/** Every command, in the order and the groups that help shows. */
export const catalog: Record<string, Record<string, CommandEntry | CommandGroup>> = {
  "Set up": {
    demo: {
      summary: "See a whole workflow in a temporary repository, with scripted agents",
      example: "maestro demo",
      options: { keep: "Keep the repository, to look around in" },
      load: async () => (await import("./commands/demo.js")).demo,
    },
    init: {
      summary: "Write a config for this project, commit it and trust it",
      example: "maestro init --yes",
      options: { yes: "Take every proposal without asking" },
      load: async () => (await import("./commands/init.js")).init,
    },
    trust: {
      summary: "Allow this checkout's config and probes to run",
      example: "maestro trust",
      load: async () => (await import("./commands/trust.js")).trust,
    },
    doctor: {
      summary: "Check the repository, the config, the agents and their models",
      example: "maestro doctor",
      load: async () => (await import("./commands/doctor.js")).doctor,
    },
    completion: {
      args: "bash|zsh|fish",
      summary: "Print the script that makes Tab complete these commands",
      example: 'eval "$(maestro completion bash)"',
      options: { "line TEXT": "Print the completions of this line instead; the script asks so" },
      load: async () => (await import("./commands/completion.js")).completionOf(commands),
    },
  },
  "Write and decide": {
    new: {
      args: "TITLE…",
      summary: "Begin a spec",
      example: 'maestro new "Totals include tax"',
      options: { "from FILE": "Start from an OpenSpec, Spec Kit or Kiro spec, or other Markdown" },
      load: async () => (await import("./commands/new.js")).create,
    },
    check: {
      args: "[ID|FILE]",
      summary: "Find the problems in a spec",
      example: "maestro check totals",
      options: { all: "Check every spec" },
      load: async () => (await import("./commands/check.js")).check,
    },
    approve: {
      args: "[ID]",
      summary: "Approve the contract as it is saved",
      example: "maestro approve totals",
      options: { keep: "Keep the phase, after an edit that leaves the criteria alone" },
      load: async () => (await owner()).approve,
    },
    decide: {
      args: "[ID] [ANSWER…]",
      summary: "Answer escalations or findings, or submit their file",
      example: 'maestro decide F1=fix-code "F2=reject:out of scope"',
      load: async () => (await import("./commands/decide.js")).decide,
    },
    run: {
      args: "[ID]",
      summary: "Clear a hold and start the next run",
      example: "maestro run",
      options: { include: "Make uncommitted changes part of the work" },
      load: async () => (await owner()).run,
    },
    pause: {
      args: "[ID]",
      summary: "Stop the agent and commit what there is",
      example: "maestro pause",
      load: async () => (await owner()).pause,
    },
    reopen: {
      args: "[ID]",
      summary: "Send a finished spec back",
      example: 'maestro reopen --note "Name the constant"',
      options: {
        "note TEXT": "To the builder, with review comments",
        verify: "To the verifier, after your own edits or a rebase",
      },
      load: async () => (await owner()).reopen,
    },
    abandon: {
      args: "[ID]",
      summary: "Give up an unfinished spec",
      example: "maestro abandon totals",
      load: async () => (await owner()).abandon,
    },
  },
  Follow: {
    status: {
      args: "[ID]",
      summary: "Show the unfinished specs and the latest finished one",
      example: "maestro status",
      options: { all: "Show every spec" },
      load: async () => (await read()).status,
    },
    wait: {
      args: "[ID]",
      summary: "Wait until a spec is finished, held, or needs a person",
      example: "maestro wait --timeout 600",
      options: { "timeout SECONDS": "Give up after this long, with exit code 5" },
      load: async () => (await read()).wait,
    },
    watch: {
      args: "[ID]",
      summary: "Follow the phases, the agent and the proofs live",
      example: "maestro watch",
      load: async () => (await import("./commands/watch.js")).watch,
    },
    log: {
      args: "[ID]",
      summary: "Tell a spec's history",
      example: "maestro log totals",
      options: { follow: "Go on until the spec is finished" },
      shorts: { follow: "f" },
      load: async () => (await import("./commands/log.js")).log,
    },
    report: {
      args: "[ID]",
      summary: "Print the result, fit for a pull request",
      example: "maestro report | gh pr create --body-file -",
      options: { "html FILE": "Write it as one page instead, with diffs, output and a timeline" },
      load: async () => (await read()).report,
    },
    prove: {
      args: "[ID]",
      summary: "Run the recorded proofs again, with no agent and no daemon",
      example: "maestro prove --since origin/main --junit proofs.xml",
      options: {
        all: "Every approved spec",
        "since REF": "The specs that changes since this commit could affect",
        "shard I/N": "Only the Ith of N equal shares of the criteria",
        "junit FILE": "Also write the verdicts as JUnit XML",
        strict: "Fail for a stale or unproven criterion too",
      },
      load: async () => (await import("./commands/prove.js")).prove,
    },
  },
  "For agents": {
    brief: {
      args: "[ID]",
      summary: "Print the brief of the run under way",
      example: "maestro brief",
      load: async () => (await import("./commands/agent.js")).brief,
    },
    handoff: {
      args: "FILE",
      summary: "Submit the run's claim, from a JSON file or - for standard input",
      example: "maestro handoff - < /tmp/handoff.json",
      load: async () => (await import("./commands/agent.js")).handoff,
    },
  },
  "Other programs": {
    lsp: {
      summary: "Serve an editor, as the language server of specs and decision files",
      example: "maestro lsp",
      options: { stdio: "Changes nothing; some editors always pass it" },
      load: async () => (await import("./commands/lsp.js")).lsp,
    },
    mcp: {
      args: "[FOLDER]",
      summary: "Serve an MCP client, which can then draft specs and read their state",
      example: "maestro mcp ~/my-project",
      load: async () => (await import("./commands/mcp.js")).mcp,
    },
    runmaestro: {
      args: "COMMAND",
      summary: "Export plans to RunMaestro, and run them there",
      example: "maestro runmaestro plan totals",
      subcommands: async () => (await import("./commands/runmaestro/catalog.js")).subcommands,
    },
  },
  Maintain: {
    commit: {
      summary: "Make the commits that are waiting, here in the foreground",
      example: "maestro commit",
      load: async () => (await import("./commands/commit.js")).commit,
    },
    repair: {
      args: "[ID]",
      summary: "Mend a damaged log, and save the rest",
      example: "maestro repair --side ours",
      options: { "side ours|theirs": "The side of a conflict to keep" },
      load: async () => (await owner()).repair,
    },
    daemon: {
      args: "start|stop|status|logs",
      summary: "Manage this project's daemon",
      example: "maestro daemon status",
      load: async () => (await daemon()).daemon,
    },
  },
};

export const commands: Commands = new Map(
  Object.values(catalog).flatMap((group) => Object.entries(group)),
);
