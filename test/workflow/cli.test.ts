import { expect, test } from "vitest";
import { commands } from "../../src/cli/catalog.js";
import { Sandbox } from "../support/sandbox.js";
import { building, FILES, gate, Shop } from "../support/shop.js";

test("every command has help with an example", async () => {
  const sandbox = new Sandbox();
  const overview = (await sandbox.cli("--help")).stdout;
  for (const name of commands.keys()) {
    expect(overview).toContain(`  ${name} `);
    expect(await sandbox.cli(name, "--help")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(new RegExp(`--json[^]*Example\n.*maestro ${name}`)),
    });
  }
});

test.each([
  [["frobnicate"]],
  [["new"]],
  [["status", "--loud"]],
  [["log", "a", "b"]],
  [["wait", "--timeout", "soon"]],
  [["reopen"]],
  [["daemon", "dance"]],
  [["decide", "x", "F1"]],
])("%j is a usage error", async (args) => {
  expect(await new Sandbox().refusal(...args)).toMatchObject({ code: "USAGE", exit: 2 });
});

test("read-only commands give the same answers without a daemon, and start none", async () => {
  const shop = await Shop.withFindings();
  const answers = () =>
    Promise.all(
      [["status", shop.id], ["wait"], ["log"], ["report"], ["check", "--all"]].map((args) =>
        shop.maestro(...args),
      ),
    );
  const withoutNext = (values) =>
    JSON.stringify(values, (key, value) => (key === "next" ? undefined : value));
  const served = await answers();
  await shop.maestro("daemon", "stop");

  expect(withoutNext(await answers())).toBe(withoutNext(served));
  expect(
    await shop
      .at("src")
      .cli("status", "--json")
      .then(({ stdout }) => JSON.parse(stdout)),
  ).toMatchObject({
    daemon: { running: false, pid: null, socket: shop.project.socket },
    specs: [
      {
        id: shop.id,
        title: "Totals include tax",
        phase: "findings-decision",
        hold: null,
        decisionFile: shop.path(shop.file("decisions/V1.md")),
      },
    ],
  });
  expect(shop.processes()).toEqual([]);
});

test("status and log read plainly, and end with the next step", async () => {
  const shop = await Shop.withFindings();
  const plain = async (...args) =>
    (await shop.cli(...args, { env: { CI: "true" } })).stdout
      .replaceAll(shop.id, "ID")
      .replaceAll(/^[\d-]+ [\d:]+ {2}/gm, "");
  expect(await plain("status", shop.id)).toMatchInlineSnapshot(`
    "Totals include tax  ID
      findings-decision, waiting for you

      AC1  proven  The total includes tax

    Next: Answer in .specs/ID/decisions/V1.md and tick Submit, or run \`maestro decide ID\`.
    "
  `);
  expect(await plain("log")).toMatchInlineSnapshot(`
    "owner       Draft created: Totals include tax
    owner       A1 approved, with 1 criterion
    daemon      B1 started: builder on command
    builder     B1 handed off: Added the tax.
    daemon      B1 held up: 1 of 1 proof held
    daemon      V1 started: verifier on command
    verifier    V1 handed off: Checked the tax.
    daemon      V1 ended with 2 findings: 3 of 3 proofs held

    Next: Answer in .specs/ID/decisions/V1.md and tick Submit, or run \`maestro decide ID\`.
    "
  `);
});

test("an id may be a unique part, and status shows only the latest finished spec", async () => {
  const shop = await Shop.open();
  for (const title of ["apples", "apricots", "pears"]) await shop.maestro("new", title);
  expect(await shop.refusal("abandon")).toMatchObject({ code: "AMBIGUOUS_SPEC" });
  expect(await shop.refusal("abandon", "ap")).toMatchObject({
    code: "AMBIGUOUS_SPEC",
    message: expect.stringMatching(/apples.*apricots/),
  });
  expect(await shop.refusal("abandon", "../plums")).toMatchObject({ code: "NOT_FOUND" });

  await shop.maestro("abandon", "apricot");
  await shop.maestro("abandon", "APPLE");
  const titles = async (...args) =>
    (await shop.maestro("status", ...args)).specs.map(({ title }) => title);
  expect([await titles(), await titles("--all")]).toEqual([
    ["apples", "pears"],
    ["apples", "apricots", "pears"],
  ]);
});

test("wait exits 5 when its time is up, and 3 when no daemon does the work", async () => {
  const shop = await Shop.approved({ script: { builder: building({}, { run: gate() }) } });
  await shop.reached();
  expect(await shop.refusal("wait", "--timeout", "0")).toMatchObject({
    code: "TIMED_OUT",
    exit: 5,
  });
  await shop.maestro("daemon", "stop");
  expect(await shop.refusal("wait")).toMatchObject({ code: "DAEMON_UNREACHABLE", exit: 3 });
  expect(shop.processes()).toEqual([]);

  shop.openGate();
  await shop.maestro("daemon", "start");
  expect((await shop.wait()).phase).toBe("candidate-ready");
});

test("init proposes the test command, spares the records from Prettier, commits and trusts", async () => {
  const sandbox = new Sandbox();
  sandbox.write({
    ...FILES,
    "package.json": '{"scripts": {"test": "node --test"}, "devDependencies": {"prettier": "3"}}',
    ".prettierignore": "dist",
  });
  sandbox.commit();
  sandbox.write({ "staged.txt": "mine", "../bin/pi": "#!/bin/sh\n" });
  sandbox.git("add", "staged.txt");

  await sandbox.maestro("init", "--yes");
  expect(sandbox.read("maestro.config.ts")).toContain(
    'builder: { agent: "pi" },\n  verifier: { agent: "pi" },\n  checks: ["npm test"],',
  );
  expect(sandbox.read(".prettierignore")).toBe("dist\n.specs/\nmaestro.config.ts\n");
  expect(sandbox.git("show", "--name-only", "--format=%s")).toBe(
    "chore: set up maestro\n\n.prettierignore\nmaestro.config.ts",
  );
  expect(sandbox.git("status", "--porcelain")).toBe("A  staged.txt");

  expect(await sandbox.maestro("init")).toMatchObject({ written: [], committed: [] });
  expect((await sandbox.cli("new", "Next")).code).toBe(0);
});

test("an empty .git folder further up does not make a project", async () => {
  const sandbox = new Sandbox({ git: false });
  sandbox.sh("mkdir ../.git");
  expect((await sandbox.maestro("trust")).root).toBe(sandbox.root);
});

test("doctor names each problem with its mend", async () => {
  const shop = await Shop.open({ config: { verifier: { command: ["no-such-agent"] } } });
  const { code, stdout } = await shop.cli("doctor");
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /ok +repository +Git, on main\nok +config .*\nok +builder .*\nproblem +verifier .*"no-such-agent" was not found.*mend verifier.command/,
  );
});
