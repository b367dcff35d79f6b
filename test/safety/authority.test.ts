import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Client } from "../../src/client/client.js";
import { building, escalating, finding, gate, Shop, specWith, verifying } from "../support/shop.js";

const FOLDER = '.specs/"$MAESTRO_SPEC"';
const errorsOf = (shop, role) =>
  shop.commands(role).map(({ stdout }) => JSON.parse(stdout).error?.code);

test("in a fresh clone with a ticked approval, nothing runs before trust and run", async () => {
  const origin = await Shop.drafted();
  await origin.maestro("daemon", "stop");
  origin.tick("A1");
  origin.edit(
    "maestro.config.ts",
    (text) =>
      `import { writeFileSync } from "node:fs";\nwriteFileSync(process.env.SANDBOX + "/loaded", "");\n${text}`,
  );
  origin.commit();
  origin.git("clone", "--quiet", ".", "../clone");
  const clone = origin.at("../clone");

  for (const args of [["status"], ["check"], ["log"], ["wait"], ["daemon", "status"]])
    await clone.maestro(...args);
  for (const args of [
    ["run"],
    ["approve"],
    ["decide"],
    ["new", "x"],
    ["commit"],
    ["daemon", "start"],
  ])
    expect((await clone.refusal(...args)).code).toBe("UNTRUSTED");
  await clone.cli("doctor");
  expect([(await clone.status()).hold.code, clone.processes()]).toEqual(["untrusted", []]);

  // A daemon can be started without trust, to pause or abandon, and then refuses the rest itself.
  await clone.cli("handoff", "-", { input: "{}" });
  await expect(clone.client.call("run", {})).rejects.toMatchObject({ code: "UNTRUSTED" });
  expect([clone.exists("../loaded"), clone.git("status", "--porcelain", "--ignored")]).toEqual([
    false,
    "",
  ]);

  await clone.maestro("trust");
  expect(await clone.wait()).toMatchObject({
    phase: "drafting-spec",
    hold: { code: "paused" },
    problems: [expect.stringContaining("arrived through Git")],
  });
  expect(clone.turns()).toEqual([]);
  await clone.maestro("run");
  expect(await clone.wait()).toMatchObject({ phase: "candidate-ready", problems: [] });
});

test("an approved spec that is pulled in starts no agent until run", async () => {
  const origin = await Shop.open({
    script: { builder: [building({}, { run: gate() }), building()] },
  });
  origin.git("clone", "--quiet", ".", "../clone");
  const clone = origin.at("../clone");
  await clone.maestro("trust");
  await clone.maestro("daemon", "start");
  await origin.draft();
  await origin.maestro("approve");
  await origin.reached();

  clone.git("pull", "--quiet");
  expect(await clone.wait()).toMatchObject({
    phase: "builder-running",
    hold: { code: "paused", message: expect.stringContaining("arrived through Git") },
  });
  expect(clone.turns()).toHaveLength(1);
  await clone.maestro("run");
  expect((await clone.wait()).phase).toBe("candidate-ready");
});

test("a changed config, or a change in what it imports, needs trust again", async () => {
  const shop = await Shop.drafted({ files: { "attempts.ts": "export default 1;" } });
  shop.edit(
    "maestro.config.ts",
    (text) =>
      `import attempts from "./attempts";\n${text.replace("{", "{ maxAttempts: attempts,")}`,
  );
  expect(await shop.refusal("approve")).toMatchObject({
    code: "UNTRUSTED",
    message: expect.stringContaining("maestro.config.ts has changed"),
  });
  await shop.maestro("trust");
  shop.write({ "attempts.ts": "export default 2;" });
  shop.commit();
  shop.edit(shop.file("decisions/A1.md"), (text) => text.replace("[ ]", "[x]"));
  expect(await shop.wait()).toMatchObject({
    phase: "drafting-spec",
    hold: { code: "untrusted", message: expect.stringContaining("attempts.ts") },
  });

  await shop.maestro("trust");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.events()[2].maxAttempts).toBe(2);
});

describe("a builder gains nothing", () => {
  test("by editing the log", async () => {
    const shop = await Shop.ran({
      script: {
        builder: building(
          {},
          {
            run: `echo '{"forged":true}' >> ${FOLDER}/events.jsonl`,
            afterwards: `rm ${FOLDER}/events.jsonl`,
          },
        ),
      },
    });
    expect([
      shop.rest.phase,
      shop.git("status", "--porcelain"),
      shop.turns("verifier").length,
    ]).toEqual(["candidate-ready", "", 1]);
    expect(shop.git("log", "--patch", "--", "*.jsonl").replaceAll(/"probe".*/g, "")).not.toContain(
      "forged",
    );
    expect(shop.saved()).toMatchObject([{ text: expect.stringContaining("forged") }]);
  });

  test("by editing the config: its run keeps the old one, and the next is held", async () => {
    const run =
      "echo 'export default { maxAttempts: 9, proof: { testFiles: [] } }' > maestro.config.ts";
    const shop = await Shop.ran({
      config: { checks: ["false"], maxAttempts: 1 },
      script: { builder: building({}, { run }) },
    });
    expect(shop.rest).toMatchObject({ phase: "escalation-decision", hold: { code: "untrusted" } });
    expect(shop.git("status", "--porcelain")).toBe(" M maestro.config.ts");
    expect([(await shop.maestro("pause")).phase, (await shop.maestro("abandon")).phase]).toEqual([
      "escalation-decision",
      "abandoned",
    ]);
  });

  test("by editing the spec and ticking its approval", async () => {
    const run = `echo easier >> ${FOLDER}/spec.md; echo '- [x] Approve' > ${FOLDER}/decisions/A2.md`;
    const shop = await Shop.ran({ script: { builder: building({}, { afterwards: run }) } });
    await shop.maestro("daemon", "stop");
    await shop.maestro("daemon", "start");
    expect(await shop.wait()).toMatchObject({
      phase: "ready-for-verifier",
      hold: { code: "contract-changed" },
      problems: [expect.stringContaining("saved while an agent was running")],
    });
  });

  test("by answering its questions in advance, or approving another spec", async () => {
    const answer = "printf '## E1: x\\n- [x] a\\n- [x] Submit\\n'";
    const run = `${answer} > ${FOLDER}/decisions/B1.md; sed -i 's/\\[ \\]/[x]/' .specs/*-other/decisions/A1.md`;
    const shop = await Shop.open({ script: { builder: escalating({ afterwards: run }) } });
    const other = await shop.draft(specWith(), "Other");
    await shop.draft();
    await shop.maestro("approve", "totals");

    expect((await shop.wait()).phase).toBe("escalation-decision");
    expect(shop.read(shop.file("decisions/B1.md"))).not.toContain("[x]");
    expect(await shop.wait(other)).toMatchObject({
      phase: "drafting-spec",
      problems: [
        expect.stringMatching(/A1\.md:\d+: .*Save it again afterwards, or use `maestro approve`/),
      ],
    });
  });

  test("by calling the owner's commands, itself or from a probe", async () => {
    const commands = [
      "approve",
      "run",
      "decide E1=a",
      "abandon",
      "pause",
      "reopen --verify",
      "repair",
      "commit",
      "trust",
      "init",
      "new x",
      "daemon stop",
    ];
    const builder = building(
      { probe: "maestro abandon; node test/tax.test.js" },
      { run: commands.map((command) => `maestro ${command} --json`) },
    );
    const shop = await Shop.ran({ script: { builder } });
    expect(errorsOf(shop, "builder")).toEqual([...commands.map(() => "OWNER_ONLY"), undefined]);
    expect(shop.rest.phase).toBe("candidate-ready");
  });
});

test("a run's token is good for its own brief and handoff, and for nothing else", async () => {
  const shop = await Shop.approved({ script: { verifier: verifying({}, {}, { run: gate() }) } });
  const first = shop.id;
  await shop.reached();
  const other = await shop.draft(undefined, "Other");
  const [builder, verifier] = shop
    .turns()
    .map(({ env }) => new Client(shop.project.socket, env.MAESTRO_RUN_TOKEN));
  const { handoff } = verifying();

  expect(await verifier.call("brief", {})).toMatchObject({ id: first, role: "verifier" });
  for (const [call, code] of [
    [() => builder.call("brief", {}), "INVALID_TOKEN"],
    [() => builder.call("handoff", { handoff }), "INVALID_TOKEN"],
    [() => shop.client.call("handoff", { handoff }), "INVALID_TOKEN"],
    [() => verifier.call("handoff", { id: other, handoff }), "INVALID_TOKEN"],
    [() => verifier.call("approve", { id: other }), "OWNER_ONLY"],
    [() => verifier.call("stop", {}), "OWNER_ONLY"],
  ]) {
    await expect(call()).rejects.toMatchObject({ code });
  }
});

test("symlinks in a spec's folder cannot lead a write outside the project", async () => {
  const shop = await Shop.drafted();
  await shop.maestro("daemon", "stop");
  shop.write({ "../outside/victim": "precious", [shop.file("workflow.json")]: null });
  symlinkSync(shop.path("../outside/victim"), shop.path(shop.file("workflow.json")));
  symlinkSync(shop.path("../outside"), shop.path(shop.file("handoffs")));
  symlinkSync(shop.path(shop.folder), shop.path(".specs/alias"));
  await shop.maestro("approve");
  expect((await shop.wait()).hold.message).toContain("handoffs is a symlink");
  expect([shop.sh("ls ../outside"), shop.read("../outside/victim")]).toEqual([
    "victim",
    "precious",
  ]);
  expect((await shop.maestro("status", "--all")).specs).toHaveLength(1);
});

test("text from agents and specs puts no escape sequence on the terminal, and no trailer in a commit", async () => {
  const hostile =
    "\x1b]0;pwned\x07\x1b[2J\x9b31m\u202e\r\n\nCo-authored-by: Nobody <no@example.com>";
  const builder = building();
  Object.assign(builder.handoff, { summary: hostile, notes: [hostile] });
  const spec = specWith()
    .replace("Totals", "$(touch pwned) \x1b[31m Totals")
    .replace("The total", "\x1b[5m");
  const shop = await Shop.ran({
    spec,
    script: { builder, verifier: verifying({}, { findings: [finding("F1", hostile)] }) },
  });
  await shop.maestro("decide", `F1=reject:${hostile}`);
  await shop.wait();

  const printed = [shop.read(shop.file("decisions/V1.md")), shop.git("log")];
  for (const args of [
    ["status"],
    ["status", shop.id],
    ["log"],
    ["log", "--json"],
    ["report"],
    ["check"],
    ["prove"],
  ])
    printed.push((await shop.cli(...args)).stdout);
  expect(
    printed.filter((text) =>
      ["\x1b", "\x07", "\x9b", "\r"].some((control) => text.includes(control)),
    ),
  ).toEqual([]);
  expect(
    new Set(shop.git("log", "--format=%b", "HEAD", "^HEAD^{/^start}").split("\n").filter(Boolean)),
  ).toEqual(new Set([`Maestro-Spec: ${shop.id}`]));
  expect(shop.exists("pwned")).toBe(false);
});
