import { chmodSync, readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import {
  building,
  BUILT,
  edit,
  FILES,
  GATED_PROBE,
  Shop,
  SOURCE,
  specWith,
  testOf,
  verifying,
  WORK,
} from "../support/shop.js";

const withClaims = (turn, ...acceptanceCriteria) => ({
  ...turn,
  handoff: { ...turn.handoff, acceptanceCriteria },
});
const specOf = (...bodies) =>
  `# Tax\n\n${bodies.map((body, index) => `## AC${index + 1}: Part ${index + 1}\n\n${body}\n`).join("\n")}`;

test("files come back byte for byte with their mode, whatever their line ends, encoding or name", async () => {
  const files = {
    "crlf.txt": "one\r\nkeep\r\nthree",
    "latin1.txt": Buffer.from("caf\xe9 keep \xff\n", "latin1"),
    "utf16.txt": Buffer.from("\ufeffkeep\n", "utf16le"),
    "-odd näme [1]* '\"$x 日本.sh": "#!/bin/sh\n\ufeffkeep\n",
    ":read-only.txt": "keep\n",
    "gone.bin": Buffer.from([0, 255, 1]),
  };
  const names = Object.keys(files);
  const breakage = [
    { file: names[0], find: "one\nkeep", replace: "one\nlose" },
    { file: names[1], find: "keep", replace: "$& lose" },
    { file: names[2], content: "lose" },
    { file: names[3], delete: true },
    { file: names[4], find: "keep", replace: "lose" },
    { file: names[5], delete: true },
    { file: "new/deep/file.txt", content: "new" },
  ];
  const probe = 'if [ -e new ]; then cat crlf.txt latin1.txt > "$SANDBOX/broken"; exit 1; fi';
  const shop = await Shop.drafted({
    files,
    script: {
      builder: building({ probe, breakage }, { write: {} }),
      verifier: verifying({ probe, breakage }),
    },
  });
  chmodSync(shop.path(names[4]), 0o444);
  const look = () =>
    names.map((name) => [readFileSync(shop.path(name)), statSync(shop.path(name)).mode]);
  const before = look();

  await shop.maestro("approve");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(look()).toEqual(before);
  expect(readFileSync(shop.path("../broken"), "latin1")).toBe(
    "one\r\nlose\r\nthreecaf\xe9 $& lose \xff\n",
  );
  expect([shop.exists("new"), shop.git("status", "--porcelain")]).toEqual([false, ""]);
});

test("no probe run is wasted, and a green one stands between any two breakages", async () => {
  const probe = `node test/tax.test.js; code=$?; printf $code >> "$SANDBOX/runs"; exit $code`;
  const [a, b, c] = [edit("net + tax", "net"), edit("/ 100", "/ 10"), edit("net * rate", "0")];
  const claims = (...breakages) =>
    breakages.map((breakage, index) => ({ id: `AC${index + 1}`, probe, breakage }));
  const shop = await Shop.ran({
    spec: specOf("a", "b", "c"),
    config: { simplifier: {} },
    script: {
      builder: withClaims(building(), ...claims(a, b, a)),
      verifier: withClaims(verifying(), ...claims(b, c, c)),
    },
  });
  expect(shop.rest.phase).toBe("candidate-ready");
  // The builder's a and b, then the verifier's c. The cross-proofs and the idle simplifier add nothing.
  expect(shop.read("../runs")).toBe(["01010", "010"].join(""));
  expect(shop.turns("verifier")[0].brief).toContain("The builder used one breakage for AC1, AC3.");
});

test("a manual criterion is attested, and Fails by: compile accepts an import error", async () => {
  const claims = [
    { id: "AC1", observation: "The page looks right." },
    { id: "AC2", breakage: [{ file: SOURCE, delete: true }] },
  ];
  const shop = await Shop.ran({
    spec: specOf("Probe: manual", "Probe: `node test/tax.test.js`\nFails by: compile"),
    script: {
      builder: withClaims(building(), ...claims),
      verifier: withClaims(verifying(), ...claims),
    },
  });
  expect(shop.rest).toMatchObject({
    phase: "candidate-ready",
    criteria: [{ verdict: "attested" }, { verdict: "proven" }],
  });
});

test("a verifier is prompted again for inconclusive, and never learns the builder's probe", async () => {
  const files = {
    "own/tax.cjs":
      'require("node:assert").equal(require(`${process.cwd()}/src/total.js`).total(50, 10), 55);',
  };
  const probe =
    'node "$MAESTRO_PROBE_DIR/own/tax.cjs" && echo "$MAESTRO_PROBE_DIR" > "$SANDBOX/folder"';
  const shop = await Shop.ran({
    script: {
      builder: building({ probe: "node test/tax.test.js # BUILDERS-OWN" }),
      verifier: [
        verifying({ probe, breakage: edit("/ 100", "/") }, { files }),
        verifying({ probe }, { files }),
      ],
    },
  });
  expect(shop.rest.phase).toBe("candidate-ready");
  const [first, second] = shop.turns("verifier");
  expect(second.brief).toContain("AC1: inconclusive. The breakage stops the code from loading");
  expect(first.brief + second.brief).not.toMatch(/BUILDERS-OWN|"net \+ tax"/);
  expect([first.env.MAESTRO_PROBE_DIR, shop.exists(shop.read("../folder").trim())]).toEqual([
    undefined,
    false,
  ]);
});

test("changes to existing tests and runner settings are pointed out, but are no finding", async () => {
  const write = {
    ...WORK,
    "test/old.test.js": testOf(""),
    "package.json": '{"scripts": {"test": "true"}}',
  };
  const shop = await Shop.ran({
    files: { ...FILES, "package.json": '{"scripts": {"test": "node --test"}}' },
    script: { builder: building({}, { write }) },
  });
  expect(shop.rest.phase).toBe("candidate-ready");
  for (const text of [shop.turns("verifier")[0].brief, shop.read(shop.file("report.md"))]) {
    expect(text).toContain(
      "- Test-runner settings changed in package.json.\n- Existing tests were changed in test/old.test.js.",
    );
  }
});

test("status names a file while it is broken, and prove is refused meanwhile", async () => {
  const shop = await Shop.approved({ script: { builder: building({ probe: GATED_PROBE }) } });
  await shop.reached();
  expect((await shop.cli("status")).stdout).toContain(`do not commit: ${SOURCE}`);
  expect(await shop.refusal("prove", "--all")).toMatchObject({ code: "CHECKOUT_BUSY", exit: 1 });
  expect(shop.read(SOURCE)).not.toBe(BUILT);
  shop.openGate();
  expect(await shop.wait()).toMatchObject({ phase: "candidate-ready", brokenFiles: [] });
});

test("a probe that prints 1 GB and leaves servers running costs bounded memory, and leaves no process", async () => {
  const servers = `node -e 'require("node:http").createServer().listen(0, "127.0.0.1")' & setsid sleep 600 & env -i SANDBOX="$SANDBOX" sleep 600 &`;
  const probe = `${servers} if mkdir "$SANDBOX/loud"; then yes 'a line of noise' | head -c 1000000000; fi; node test/tax.test.js`;
  const shop = await Shop.ran({ script: { builder: building({ probe }) } });
  expect(shop.rest.phase).toBe("candidate-ready");
  expect(shop.strays()).toEqual([]);

  const peakKilobytes = Number(
    /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${await shop.daemonPid()}/status`, "utf8"))[1],
  );
  expect(peakKilobytes).toBeLessThan(350_000);
  expect(Number.parseInt(shop.sh('du -sk "$MAESTRO_STATE_DIR"'), 10)).toBeLessThan(10_000);
  expect(shop.read(shop.file("events.jsonl")).length).toBeLessThan(30_000);
});

test("a secret that a probe, a check, a hook or an agent prints is in no committed file", async () => {
  const env = {
    DEPLOY_TOKEN: 's3cr3t-"t0ken"',
    DATABASE_URL: "postgres://app:pa55w0rd@db/app",
    SIGNING_KEY: "line-one-of-key\nline-two-of-key",
  };
  const print =
    'echo "$DEPLOY_TOKEN $DATABASE_URL $SIGNING_KEY"; node -p "JSON.stringify(process.env.DEPLOY_TOKEN)"';
  const quoting = building({ probe: `${print}; node test/tax.test.js` });
  quoting.handoff.notes = [`I saw ${env.DEPLOY_TOKEN}`];
  const shop = await Shop.drafted({
    env,
    config: { checks: [print] },
    script: { builder: [{ run: print }, quoting] },
  });
  shop.write({
    ".git/hooks/pre-commit": `#!/bin/sh\nmkdir "$SANDBOX/hooked" || exit 0\n${print}; exit 1`,
  });
  await shop.maestro("approve");
  await shop.wait();
  await shop.maestro("run");
  expect((await shop.wait()).phase).toBe("candidate-ready");

  const history = shop.git("log", "--patch", "--", ".specs");
  expect(history).toContain(
    "[masked DEPLOY_TOKEN] postgres://app:[masked DATABASE_URL]@db/app [masked SIGNING_KEY]",
  );
  expect(history).not.toMatch(/s3cr3t|pa55w0rd|of-key/);
  expect(history).not.toContain(shop.root);
  expect(shop.sh('cat "$MAESTRO_STATE_DIR"/*/runs/*/*/output/*')).toContain("s3cr3t");
});

test("a product that changes after its verification is proven and verified again", async () => {
  const shop = await Shop.withFindings({ config: { checks: ["test ! -e mistake"] } });
  shop.write({ [SOURCE]: BUILT.replace("net + tax", "tax + net"), mistake: "" });
  shop.git("add", SOURCE, "mistake");
  shop.git("commit", "--message", "my own edit");
  await shop.maestro("decide", "F1=reject:No.", "F2=reject:No.");

  expect(await shop.wait()).toMatchObject({
    phase: "findings-decision",
    criteria: [{ verdict: "stale" }],
  });
  expect(shop.eventTypes().slice(-5, -2)).toEqual([
    "product-changed",
    "product-rechecked",
    "run-started",
  ]);
  expect(shop.read(shop.file("decisions/V2.md"))).toMatch(
    /## F1: AC1 is not proven \(stale\)[^]*## F2: The check `test ! -e mistake` fails/,
  );
});

test("a finished spec says when its files have changed, and can be reopened in both ways", async () => {
  const shop = await Shop.ran({ spec: specWith() });
  shop.edit(SOURCE, (text) => `// mine\n${text}`);
  expect((await shop.status()).warnings).toEqual([
    expect.stringContaining(`Changed since the candidate was proven: ${SOURCE}`),
  ]);

  await shop.maestro("reopen", "--verify");
  expect(await shop.wait()).toMatchObject({
    phase: "ready-for-verifier",
    hold: { code: "dirty-tree" },
  });
  expect(shop.exists(shop.file("report.md"))).toBe(false);
  await shop.maestro("run", "--include");
  expect(await shop.wait()).toMatchObject({ phase: "candidate-ready", warnings: [] });
  expect([
    shop.turns("builder").length,
    shop.turns("verifier").length,
    shop.git("status", "--porcelain"),
  ]).toEqual([1, 2, ""]);

  await shop.maestro("reopen", "--note", "Drop my comment.");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.turns("builder")[1].brief).toContain("note on reopening\n\n> Drop my comment.");
  expect([shop.read(SOURCE), shop.git("status", "--porcelain")]).toEqual([BUILT, ""]);
});
