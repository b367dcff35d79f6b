// A tiny project, a one-criterion spec for it, and agents that do that spec honestly.
import { dirname, join, relative } from "node:path";
import { vi } from "vitest";
import { Sandbox } from "./sandbox.js";

export const SOURCE = "src/total.js";
const BEFORE = "exports.total = (net, rate) => net;\n";
export const BUILT =
  "exports.total = (net, rate) => {\n  const tax = (net * rate) / 100;\n  return net + tax;\n};\n";

export const testOf = (assertion) =>
  `const assert = require("node:assert");\nconst { total } = require("../src/total.js");\n${assertion}\n`;

export const FILES = {
  [SOURCE]: BEFORE,
  "test/old.test.js": testOf("assert.equal(total(7, 0), 7);"),
  "README.md": "# Shop\n",
};

export const specWith = (probe = "call total with a rate") =>
  `# Totals include tax\n\n### AC1: The total includes tax\n\n- **Probe**: ${probe}\n- **Breakage**: leave the tax out\n`;

export const edit = (find, replace, file = SOURCE) => [{ file, find, replace }];

export const WORK = {
  [SOURCE]: BUILT,
  "test/tax.test.js": testOf("assert.equal(total(100, 20), 120);"),
};

/** A builder's turn. `claim` overrides parts of its claim for AC1. */
export const building = (claim = {}, turn = {}) => ({
  write: WORK,
  handoff: {
    status: "done",
    summary: "Added the tax.",
    acceptanceCriteria: [
      { id: "AC1", probe: "node test/tax.test.js", breakage: edit("net + tax", "net"), ...claim },
    ],
  },
  ...turn,
});

export const verifying = (claim = {}, handoff = {}, turn = {}) => ({
  handoff: {
    summary: "Checked the tax.",
    acceptanceCriteria: [
      {
        id: "AC1",
        probe: `node -e 'process.exitCode = +(require("./src/total.js").total(300, 10) !== 330)'`,
        breakage: edit("/ 100", "/ 1000"),
        ...claim,
      },
    ],
    ...handoff,
  },
  ...turn,
});

export const finding = (id = "F1", summary = "Negative rates are accepted") => ({
  id,
  acceptanceCriterion: null,
  severity: "medium",
  confidence: 0.9,
  summary,
  evidence: [{ source: "src/total.js:2", observation: "total(100, -5) gave 95" }],
});

export const escalating = (turn = {}) => ({
  handoff: {
    status: "escalation",
    summary: "One question.",
    escalations: [
      {
        id: "E1",
        question: "Round the tax?",
        context: "The spec does not say.",
        options: [
          { id: "a", description: "Round it", consequences: "Whole cents.", nextStep: "I round." },
          { id: "b", description: "Leave it", consequences: "Fractions.", nextStep: "I go on." },
        ],
      },
    ],
  },
  ...turn,
});

/** A shell command that says it has been reached, and waits until the test opens the gate. */
export const gate = (name = "gate") =>
  `touch "$SANDBOX/${name}.reached"; until [ -e "$SANDBOX/${name}.open" ]; do sleep 0.02; done`;

/** The honest probe, which stops at the gate while the builder's breakage is applied. */
export const GATED_PROBE = `grep -q 'net + tax' ${SOURCE} || { ${gate()}; }; node test/tax.test.js`;

export const scriptedAgent = { command: ["node", join(import.meta.dirname, "scripted-agent.js")] };

export class Shop extends Sandbox {
  /** A trusted project with these files, scripted agents, and no spec yet. */
  static async open({ files = FILES, config = {}, script = {}, commit = true, ...options } = {}) {
    const shop = new Shop(options);
    shop.write(files);
    shop.configure(config);
    shop.script(script);
    if (commit && options.git !== false) shop.commit("start");
    await shop.maestro("trust");
    return shop;
  }

  /** The same, with a spec that is written but not approved. */
  static async drafted({ spec = specWith(), ...options } = {}) {
    const shop = await Shop.open(options);
    await shop.draft(spec);
    return shop;
  }

  static async approved(options = {}) {
    const shop = await Shop.drafted(options);
    await shop.maestro("approve");
    return shop;
  }

  /** Approved, and run until it rests; `shop.rest` is its status then. */
  static async ran(options = {}) {
    const shop = await Shop.approved(options);
    shop.rest = await shop.wait();
    return shop;
  }

  /** Waiting in `findings-decision` for the answers to F1 and F2. */
  static withFindings({ script = {}, ...options } = {}) {
    const verifier = [
      verifying({}, { findings: [finding(), finding("F2", "There is no upper limit")] }),
      verifying(),
    ];
    return Shop.ran({ script: { verifier, ...script }, ...options });
  }

  configure(config) {
    const whole = {
      builder: scriptedAgent,
      verifier: scriptedAgent,
      simplifier: false,
      notify: false,
      ...config,
    };
    this.write({ "maestro.config.ts": `export default ${JSON.stringify(whole, null, 2)};\n` });
  }

  /** Each role's turns. They are counted from the sandbox's first, also after a new script. */
  script(turns) {
    const honest = {
      builder: building(),
      verifier: verifying(),
      simplifier: { handoff: { summary: "Left as it is." } },
    };
    const all = Object.entries({ ...honest, ...turns }).map(([role, each]) => [
      role,
      [each].flat(),
    ]);
    this.write({ [join(this.base, "script.json")]: JSON.stringify(Object.fromEntries(all)) });
  }

  async draft(text = specWith(), title = "Totals include tax") {
    const { id, path } = await this.maestro("new", title);
    this.write({ [path]: text });
    Object.assign(this, { id, folder: relative(this.root, dirname(path)) });
    return id;
  }

  /** A file of the latest draft's folder. */
  file(name) {
    return join(this.folder, name);
  }

  wait(id = this.id) {
    return this.maestro("wait", id, "--timeout", "80");
  }

  status(id = this.id) {
    return this.maestro("status", id);
  }

  events() {
    return this.read(this.file("events.jsonl"))
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  eventTypes() {
    return this.events().map(({ type }) => type);
  }

  notes(role) {
    const path = join(this.base, "turns.jsonl");
    const all = this.exists(path)
      ? this.read(path)
          .trimEnd()
          .split("\n")
          .map((line) => JSON.parse(line))
      : [];
    return all.filter((note) => !role || note.role === role);
  }

  /** The brief and environment of each turn so far. */
  turns(role) {
    return this.notes(role).filter(({ brief }) => brief);
  }

  /** The commands that the agents ran, handoffs included, with their output. */
  commands(role) {
    return this.notes(role).filter(({ ran }) => ran);
  }

  /** Edits a decision file as an owner would: `{F1: "reject: why"}`, and then Submit or Approve. */
  tick(name, answers = {}) {
    this.edit(this.file(`decisions/${name}.md`), (text) => ticked(text, answers));
  }

  async reached(name = "gate") {
    await vi.waitUntil(() => this.exists(join(this.base, `${name}.reached`)), {
      timeout: 60_000,
      interval: 20,
    });
  }

  openGate(name = "gate") {
    this.write({ [join(this.base, `${name}.open`)]: "" });
  }

  async daemonPid() {
    return (await this.maestro("daemon", "status")).pid;
  }
}

export function ticked(text, answers = {}) {
  const sections = text.split(/^(?=## )/m).map((section) => {
    const [choice, reason] = answers[/^## (\w+):/.exec(section)?.[1]]?.split(/: (.*)/s) ?? [];
    return choice
      ? section
          .replace(`- [ ] ${choice}`, `- [x] ${choice}`)
          .replace(/^Reason:/m, () => `Reason: ${reason ?? ""}`.trimEnd())
      : section;
  });
  return sections.join("").replace(/^- \[ \] (Submit|Approve)$/m, "- [x] $1");
}
