import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/schema.js";
import { building, edit, Shop, specWith, WORK } from "../support/shop.js";
import { callsOf, installStandIn, TICK } from "./bridge.js";

const builder = { agent: "runmaestro", agentId: "a1" };
const listing = (cwd) => ({
  list: { stdout: JSON.stringify([{ id: "a1", name: "Shop", cwd }], null, 2) },
});

/** Puts the work and these claims where the stand-in's agent finds them, as claim-1.json and so on. */
function stage(shop, ...claims) {
  for (const [file, text] of Object.entries(WORK))
    shop.write({ [join(shop.base, "work", file)]: text });
  claims.forEach((claim, index) =>
    shop.write({ [join(shop.base, `claim-${index + 1}.json`)]: JSON.stringify(claim) }),
  );
}

/** It knows only what the document tells it. */
const FOLLOW_THE_DOCUMENT = [
  'cp -R "$SANDBOX/work/." .',
  'echo >> "$SANDBOX/turns"; turn=$(wc -l < "$SANDBOX/turns")',
  "handoff=$(sed -n 's/^- \\[ \\] .*`\\(.*\\)`$/\\1/p' \"$DOC\")",
  'cp -p "$(dirname "$DOC")/maestro" "$SANDBOX/launcher"',
  'eval "$handoff" < "$SANDBOX/claim-$turn.json"',
].join("; ");

test("a spec reaches candidate-ready with RunMaestro as its builder and simplifier", async () => {
  const shop = await Shop.drafted({
    folder: "the shop's",
    spec: `${specWith()}\n## Notes\n\n- [ ] no task\n\n<!-- maestro:halt: no halt -->\n`,
    config: { builder: { ...builder, model: "m", thinking: "low" }, simplifier: {} },
  });
  const weak = building({ breakage: edit("const tax", "let tax") });
  stage(shop, weak.handoff, building().handoff, { summary: "Left as it is." });
  // The second turn forgets to tick its task, and must not be started again.
  const agent = `${FOLLOW_THE_DOCUMENT}; if [ $turn = 2 ]; then exit; fi; ${TICK}`;
  installStandIn(shop, {
    agent: `[ "$TURN" = 1 ] || exec sleep 600; ${agent}`,
    answers: listing(shop.root),
  });
  await shop.maestro("approve");

  expect(await shop.wait()).toMatchObject({
    phase: "candidate-ready",
    hold: null,
    criteria: [{ id: "AC1", verdict: "proven" }],
  });
  const dispatches = callsOf(shop).filter(([command]) => command === "run-doc");
  const documents = dispatches.map(([, path]) => path);
  expect(dispatches[0].join(" ")).toContain("--agent a1 --model m --effort low");
  expect(documents.map((path) => /^# .*: (\w+)/.exec(shop.read(path))[1])).toEqual([
    "builder",
    "builder",
    "simplifier",
  ]);
  expect(shop.read(documents[1])).toContain("The last attempt did not hold up");
  expect((await shop.maestro("report")).markdown).toContain("$0.03");
  expect(shop.git("status", "--porcelain", "--ignored")).toBe("");
  expect(shop.strays()).toEqual([]);

  const launcher = join(shop.base, "launcher");
  const [, token] = /MAESTRO_RUN_TOKEN='(\w+)'/.exec(shop.read(launcher));
  expect(statSync(launcher).mode & 0o077).toBe(0);
  expect(shop.sh(`grep -rl ${token} "$SANDBOX"`)).toBe(launcher);
});

test("a halt with no handoff holds the spec, with the agent's reason", async () => {
  const shop = await Shop.drafted({ config: { builder } });
  const agent = `echo '<!-- maestro:halt: no database -->' >> "$DOC"`;
  installStandIn(shop, { agent, answers: listing(shop.root) });
  await shop.maestro("approve");
  expect((await shop.wait()).hold).toEqual({
    code: "run-failed",
    message: expect.stringMatching(/RunMaestro halted with no handoff.*no database/),
  });
});

test("doctor finds a wrong id, and an agent that works in another folder", async () => {
  const shop = await Shop.open({ config: { builder, verifier: { ...builder, agentId: "zz" } } });
  installStandIn(shop, { answers: listing(shop.base) });
  const { stdout } = await shop.cli("doctor");
  expect(stdout).toMatch(/problem +builder .*not in this project/);
  expect(stdout).toMatch(/problem +verifier .*no agent "zz". It has: a1 \(Shop\)/);
});

test("an approved spec's plan runs as an external builder, and stays out of the product", async () => {
  const shop = await Shop.drafted({ config: { builder: { agent: "external" } } });
  stage(shop, building().handoff);
  const work = `cp -R "$SANDBOX/work/." .`;
  const handoff = `MAESTRO_STATE_DIR="$SANDBOX/state" maestro handoff - < "$SANDBOX/claim-1.json"`;
  installStandIn(shop, {
    agent: `case $DOC in *handoff.md) ${handoff};; *) ${work};; esac; ${TICK}`,
  });
  await shop.maestro("approve");
  await shop.wait();

  const approved = shop.read(shop.file("spec.md"));
  shop.edit(shop.file("spec.md"), (text) => text.replace("includes tax", "is free"));
  const { folder } = await shop.maestro("runmaestro", "plan");
  shop.edit(shop.file("spec.md"), () => approved);
  expect(readdirSync(folder)).toEqual([".gitignore", "01-build.md", "02-handoff.md"]);
  expect(shop.read(join(folder, "01-build.md"))).toContain("AC1: The total includes tax");

  await shop.maestro("runmaestro", "run", folder, "--agent", "a1");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.git("ls-files", ".maestro")).toBe("");
});

test.each([{ agent: "runmaestro" }, { agent: "pi", agentId: "a1" }])(
  "the builder %j is refused",
  (given) => {
    expect(() => parseConfig({ builder: given }, "maestro.config.ts")).toThrow("builder.agentId");
  },
);
