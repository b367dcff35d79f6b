import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { building, edit, Shop, specWith, WORK } from "../support/shop.js";

describe("a bad config", () => {
  const TS = "maestro.config.ts";
  const JSON_FILE = ".pi/maestro.json";

  test.each([
    [{ [TS]: "export default { autorun: false };" }, `${TS}: autorun: unknown field`],
    [
      { [TS]: "export default { simplifier: { modle: 'x' } };" },
      `${TS}: simplifier.modle: unknown field`,
    ],
    [
      { [TS]: "export default { builder: { timeoutMinutes: 0 } };" },
      `${TS}: builder.timeoutMinutes: Too small`,
    ],
    [{ [TS]: "export default {\n  checks: [,\n};" }, `${TS}:3: Unexpected`],
    [{ [TS]: "export const config = {};" }, "there is no default export"],
    [
      { [TS]: "export default { specDirectory: '../elsewhere' };" },
      'specDirectory: "../elsewhere" does not lead',
    ],
    [{ [JSON_FILE]: "{}" }, `${JSON_FILE}: version: is required`],
    [{ [JSON_FILE]: '{"version": "2.0.0"}' }, `${JSON_FILE}: version: must be 1.x.x`],
    [
      { [JSON_FILE]: '{\n"version": "1.0.0"\n"autoRun": true}' },
      `${JSON_FILE}:3: this is not valid JSON (comma expected)`,
    ],
    [
      { [TS]: "export default {};", [JSON_FILE]: '{"version": "1.0.0"}' },
      `Both ${TS} and ${JSON_FILE} exist`,
    ],
  ])("%j is named, and not trusted", async (files, message) => {
    const sandbox = new Sandbox();
    sandbox.write(files);
    expect(await sandbox.refusal("trust")).toMatchObject({
      code: "INVALID_CONFIG",
      message: expect.stringContaining(message),
      hint: expect.stringMatching(/\w/),
      exit: 1,
    });
    expect((await sandbox.cli("new", "x")).code).toBe(1);
    expect(sandbox.exists(".specs")).toBe(false);
  });

  test("a spec directory cannot leave the project through a symlink", async () => {
    const sandbox = new Sandbox();
    symlinkSync(sandbox.env.HOME, sandbox.path(".specs"));
    expect((await sandbox.refusal("trust")).code).toBe("INVALID_CONFIG");
  });

  test("a good one may use defineConfig, types and imports without node_modules", async () => {
    const sandbox = new Sandbox();
    sandbox.write({
      [TS]: 'import { defineConfig } from "maestro-daemon";\nimport { join } from "node:path";\nimport { top } from "./names";\nexport default defineConfig({ specDirectory: join(top, "specs") });',
      "names.ts": 'export const top: string = "docs";',
    });
    expect((await sandbox.maestro("trust")).files.toSorted()).toEqual([TS, "names.ts"]);
    expect((await sandbox.maestro("new", "x")).path).toContain("/docs/specs/");
  });
});

test("a bad spec is refused with its lines, and a refused approval does not fire later", async () => {
  const shop = await Shop.drafted({ spec: `${specWith()}\n**AC2:** Near miss\n` });
  const problem = `${shop.file("spec.md")}:8: This looks like a criterion`;
  const checked = await shop.cli("check", "--json");
  expect([checked.code, JSON.parse(checked.stdout)]).toMatchObject([
    1,
    { specs: [{ id: shop.id, criteria: [{ id: "AC1" }], problems: [{ line: 8 }], warnings: [] }] },
  ]);
  expect(await shop.refusal("approve")).toMatchObject({
    code: "INVALID_SPEC",
    message: expect.stringContaining(problem),
  });

  shop.tick("A1");
  await expect.poll(() => shop.exists(shop.file("decisions/A1.problems.txt"))).toBe(true);
  expect(shop.read(shop.file("decisions/A1.problems.txt"))).toContain(problem);

  shop.write({ [shop.file("spec.md")]: specWith() });
  await shop.maestro("daemon", "stop");
  await shop.maestro("daemon", "start");
  expect((await shop.wait()).phase).toBe("drafting-spec");
  expect(shop.eventTypes()).toEqual(["spec-created"]);

  shop.tick("A1");
  expect(await shop.wait()).toMatchObject({ phase: "candidate-ready", problems: [] });
  expect(shop.exists(shop.file("decisions/A1.problems.txt"))).toBe(false);
});

test("a bad decision file is left alone, and none of its batch is taken", async () => {
  const shop = await Shop.withFindings();
  const [events, file] = [shop.events(), shop.file("decisions/V1.md")];
  shop.tick("V1", { F1: "fix-code", F2: "reject" });
  const saved = shop.read(file);

  const { problems } = await shop.wait();
  const line = saved.split("\n").lastIndexOf("Reason:") + 1;
  expect(problems).toEqual([
    `${file}:${line}: F2 is rejected without a reason. Write one after "Reason:" and save again.`,
  ]);
  expect((await shop.cli("status")).stdout).toContain(problems[0]);
  expect([shop.events(), shop.read(file), shop.git("status", "--porcelain")]).toEqual([
    events,
    saved,
    ` M ${file}`,
  ]);

  shop.tick("V1", { F2: "reject: Not needed." });
  expect((await shop.wait()).phase).toBe("candidate-ready");
});

test("a bad handoff is refused with the file and the field, and costs no attempt", async () => {
  const shop = await Shop.ran({ config: { builder: { agent: "external" } } });
  shop.write(WORK);
  const events = shop.events();
  const refusalOf = (content) => {
    shop.write({
      "../handoff.json": typeof content === "string" ? content : JSON.stringify(content.handoff),
    });
    return shop.refusal("handoff", "../handoff.json");
  };

  for (const [content, code, message] of [
    ['{\n"status": done}', "INVALID_HANDOFF", "../handoff.json:2: this is not valid JSON"],
    ['{"status": "done"}', "INVALID_HANDOFF", "summary: Invalid input"],
    [
      building({ breakage: edit("nowhere", "") }),
      "BREAKAGE_DOES_NOT_APPLY",
      "AC1: src/total.js: `find` matches nothing",
    ],
    [building({ breakage: edit("net", "") }), "BREAKAGE_DOES_NOT_APPLY", "matches more than once"],
    [
      building({ breakage: edit("net + tax", "net + tax") }),
      "BREAKAGE_DOES_NOT_APPLY",
      "changes nothing",
    ],
    [" ".repeat(2_000_000), "TOO_LARGE", "limit of 1 MB"],
  ]) {
    const refusal = await refusalOf(content);
    expect(refusal).toMatchObject({ code, message: expect.stringContaining(message), exit: 1 });
    expect(refusal.message).toContain("../handoff.json");
  }
  expect(shop.events()).toEqual(events);

  shop.write({
    "../handoff.json": `\ufeff${JSON.stringify(building().handoff, null, 2).replaceAll("\n", "\r\n")}`,
  });
  expect(await shop.maestro("handoff", "../handoff.json")).toMatchObject({ run: "B1", attempt: 1 });
});
