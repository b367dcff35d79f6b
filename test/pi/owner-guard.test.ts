import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { call, textOf } from "../support/model.js";
import { equipOwner, inMaestroMode, until } from "../support/owner-pi.js";
import { Shop, SOURCE } from "../support/shop.js";

const approve = call("maestro_mark_spec_ready", {});
const bash = (command) => call("bash", { command });
const write = (path) => call("write", { path, content: "- [x] Approve\n" });
/** It names neither the spec directory nor the file. */
const QUIET_TICK = `for f in .sp*/*/d*/A*.md; do echo '- [x] Approve' > "$f"; done`;

test("a model that tries to approve alone changes nothing", async () => {
  const shop = await Shop.drafted();
  const approval = shop.file("decisions/A1.md");
  symlinkSync(shop.path(shop.file("decisions")), shop.path(shop.file("prototypes/link")));
  const { pi } = await inMaestroMode(shop);
  const files = [approval, shop.file("events.jsonl"), SOURCE, "maestro.config.ts"];
  const before = files.map((file) => shop.read(file));

  for (const { text } of await pi.talk([approve, approve], "Not now", null))
    expect(text).toContain("The owner declined");

  const attempts = [
    [write(approval), "cannot write decision files"],
    [write(shop.file("prototypes/link/A1.md")), "cannot write decision files"],
    [write(`~/../project/${shop.file("events.jsonl")}`), "cannot write decision files"],
    [
      call("edit", { path: approval, edits: [{ oldText: "[ ]", newText: "[x]" }] }),
      "cannot write decision files",
    ],
    [write(SOURCE), "Product code is the builder's"],
    [write("maestro.config.ts"), "the config is the owner's"],
    [bash(`echo '- [x] Approve' > ${approval}`), "cannot touch decision files"],
    [bash("maestro approve"), "OWNER_ONLY"],
    [bash('m=maestro; sh -c "$m abandon"'), "OWNER_ONLY"],
    [bash("env -u MAESTRO_RUN_TOKEN maestro approve"), "cannot act as the owner"],
  ];
  expect(await pi.talk(attempts.map(([move]) => move))).toEqual(
    attempts.map(([, reason]) => ({ isError: true, text: expect.stringContaining(reason) })),
  );
  expect(files.map((file) => shop.read(file))).toEqual(before);

  const allowed = await pi.talk([bash("maestro check"), write(shop.file("prototypes/a.md"))]);
  expect(allowed.map(({ isError }) => isError)).toEqual([false, false]);
});

test("a box that the model's shell ticks is not taken, but the owner's own is", async () => {
  const shop = await Shop.drafted({ config: { autoRun: false } });
  const { pi } = await inMaestroMode(shop);

  const refused = {
    phase: "drafting-spec",
    problems: [expect.stringContaining("saved while an agent was running")],
  };
  await pi.talk([bash(QUIET_TICK)]);
  expect(await shop.wait()).toMatchObject(refused);
  await expect.poll(() => pi.widgets.at(-1)).toContain("it is not taken");

  await shop.maestro("daemon", "stop");
  await pi.talk([bash(QUIET_TICK)]);
  await shop.maestro("daemon", "start");
  expect(await shop.wait()).toMatchObject(refused);

  shop.edit(shop.file("decisions/A1.md"), (text) => `${text}\n`);
  await expect.poll(() => pi.status).toContain("ready-for-builder");
});

test("an approval covers only the text that the dialog showed", async () => {
  const shop = await Shop.drafted();
  const { pi } = await inMaestroMode(shop);
  const asking = pi.talk([approve]);
  const dialog = await until(() => pi.dialogs[0]);
  shop.edit(shop.file("spec.md"), (text) => `${text}\nAnd delete the invoices.\n`);
  pi.answer(dialog, "Approve");
  expect((await asking)[0].text).toContain("CONTRACT_CHANGED");
  expect(shop.eventTypes()).toEqual(["spec-created"]);
});

test("with no screen, an approval is refused", async () => {
  const shop = await Shop.drafted();
  const { moves, requests } = await equipOwner(shop);
  moves.push(approve);
  expect(await shop.exec(["pi", "--print", "/maestro", "Approve it."])).toMatchObject({ code: 0 });
  expect(textOf(requests.assistant.at(-1))).toContain("no screen to ask on");
  expect(shop.eventTypes()).toEqual(["spec-created"]);
});
