import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { REPOSITORY } from "../support/sandbox.js";
import { BUILT, building, edit, gate, Shop, SOURCE, verifying } from "../support/shop.js";

let origin;
let ids;
let clones = 0;

beforeAll(async () => {
  const probe = `if [ -n "$STOP" ] && ! grep -q 'net + tax' ${SOURCE}; then ${gate()}; fi; node test/tax.test.js`;
  origin = await Shop.ran({ finished() {}, script: { builder: building({ probe }) } });
  origin.git("tag", "first");
  const first = origin.id;

  const words = ["a", "b", "c", "d"];
  const acceptanceCriteria = words.map((word, index) => ({
    id: `AC${index + 1}`,
    probe: `grep -qx ${word} words.txt`,
    breakage: edit(word, "", "words.txt"),
  }));
  origin.script({
    builder: {
      write: { "words.txt": words.join("\n") },
      handoff: { status: "done", summary: "Words.", acceptanceCriteria },
    },
    verifier: verifying({}, { acceptanceCriteria }),
  });
  await origin.draft(
    `# Words\n\n${words.map((word, index) => `## AC${index + 1}: Has <${word}> & "more"\n\nText.\n`).join("\n")}`,
    "Words",
  );
  await origin.maestro("approve");
  await origin.wait();
  await origin.maestro("daemon", "stop");
  ids = [first, origin.id];
});
afterAll(() => origin.dispose());

function freshClone() {
  origin.git("clone", "--quiet", ".", `../clone-${++clones}`);
  return origin.at(`../clone-${clones}`);
}

const verdictsOf = ({ specs }) =>
  specs.flatMap(({ id, criteria }) =>
    criteria.map((criterion) => `${ids.indexOf(id)}/${criterion.id} ${criterion.verdict}`),
  );

test("a fresh clone is proven with no trust, daemon or agent, until a test is emptied", async () => {
  const clone = freshClone();
  const turns = clone.turns().length;
  const passing = await clone.cli("prove", "--all");
  expect(passing).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /AC1 \(cross\) broken: exited 1[^]*5 criteria: 5 proven, 0 failing/,
    ),
  });
  expect([clone.git("status", "--porcelain"), clone.turns().length]).toEqual(["", turns]);
  await expect.poll(() => clone.processes()).toEqual([]);

  clone.write({ "test/tax.test.js": "" });
  const failing = await clone.cli("prove", "--all", "--junit", "../reports/proofs.xml");
  expect(failing).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/AC1 +survived +The total includes tax/),
  });
  const parse =
    "import sys, xml.etree.ElementTree as E; [print(c.get('name'), *[f.get('message') for f in c]) for c in E.parse(sys.argv[1]).iter('testcase')]";
  const { stdout } = await clone.exec(["python3", "-c", parse, "../reports/proofs.xml"], {
    env: { PATH: process.env.MAESTRO_TEST_PATH },
  });
  expect(stdout).toMatch(/^AC1: The total includes tax survived\nAC1: Has <a> & "more"\n/);
});

test("the shards together cover each criterion exactly once", async () => {
  const clone = freshClone();
  const shards = [];
  for (const shard of ["1/3", "2/3", "3/3"])
    shards.push(verdictsOf(await clone.maestro("prove", "--all", "--shard", shard)));
  expect(shards).toEqual([
    ["0/AC1 proven", "1/AC3 proven"],
    ["1/AC1 proven", "1/AC4 proven"],
    ["1/AC2 proven"],
  ]);
  expect(await clone.maestro("prove", "--all", "--shard", "9/9")).toEqual({ specs: [] });
  expect(await clone.refusal("prove", "--all", "--shard", "4/3")).toMatchObject({
    code: "USAGE",
    exit: 2,
  });
});

test("--since takes the specs that a change could affect", async () => {
  const clone = freshClone();
  const since = async (ref) =>
    (await clone.maestro("prove", "--since", ref)).specs.map(({ id }) => id);
  expect([await since("first"), await since("HEAD")]).toEqual([[ids[1]], []]);
  clone.edit("test/tax.test.js", (text) => `${text}// more\n`);
  expect(await since("HEAD")).toEqual([ids[0]]);
  expect(await clone.refusal("prove", "--since", "nowhere")).toMatchObject({ code: "NOT_FOUND" });
});

test("an approved spec that has no proofs yet is listed, and fails only with --strict", async () => {
  const clone = freshClone();
  clone.git("reset", "--hard", "HEAD^{/spec approved}");
  expect(verdictsOf(await clone.maestro("prove", "--since", "first"))).toEqual(
    [1, 2, 3, 4].map((n) => `1/AC${n} unproven`),
  );
  expect((await clone.cli("prove", "--since", "first", "--strict")).code).toBe(1);
});

test("a stale breakage fails only with --strict", async () => {
  const clone = freshClone();
  clone.write({ [SOURCE]: BUILT.replace("net + tax", "tax + net") });
  expect(verdictsOf(await clone.maestro("prove", "totals"))).toEqual(["0/AC1 stale"]);
  expect((await clone.cli("prove", "totals", "--strict")).code).toBe(1);
});

test.each(["SIGINT", "SIGKILL"])(
  "%s under a breakage leaves neither the breakage nor a process",
  async (signal) => {
    const clone = freshClone();
    clone.write({ "../gate.reached": null });
    const proving = clone.cli("prove", "totals", { env: { STOP: "1" } });
    await clone.reached();
    clone.kill(proving.pid, signal);
    expect((await proving).code).not.toBe(0);
    await expect.poll(() => clone.processes()).toEqual([]);
    expect(clone.read(SOURCE)).toBe(BUILT);
  },
);

test("the documented workflow file passes actionlint", async () => {
  const linted = await origin.exec(["actionlint", join(REPOSITORY, "examples/ci/maestro.yml")], {
    env: { PATH: process.env.MAESTRO_TEST_PATH },
  });
  expect(linted).toEqual({ code: 0, stdout: "", stderr: "" });
});
