import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lostWords } from "../support/foreign-specs.js";
import { REPOSITORY } from "../support/sandbox.js";
import { Shop } from "../support/shop.js";

const SAMPLES = join(REPOSITORY, "../shared/samples/foreign");

test("real specs import with all their criteria and text, and pass check", async ({ skip }) => {
  skip(!existsSync(SAMPLES), `There are no samples in ${SAMPLES}.`);
  const shop = await Shop.open();
  const counts = { openspec: 14, "spec-kit": 6, kiro: 30, "kiro-ja": 24 };
  for (const name of Object.keys(counts)) {
    const sample = join(SAMPLES, `${name}.md`);
    const { path } = await shop.maestro("new", name, "--from", sample);
    expect(lostWords(readFileSync(sample, "utf8"), shop.read(path))).toEqual([]);
    expect(shop.read(path)).not.toContain(SAMPLES);
  }
  const { specs } = await shop.maestro("check", "--all");
  expect(
    Object.fromEntries(specs.map(({ id, criteria }) => [id.slice(16), criteria.length])),
  ).toEqual(counts);
});

test("other Markdown becomes the description, and a file that cannot be read makes no draft", async () => {
  const shop = await Shop.open();
  shop.write({
    "idea.md": "\ufeff# Tax\r\n\r\nWe should add it.\r\n",
    "empty.md": "\n",
    "latin.md": Buffer.from("Caf\xe9", "latin1"),
  });
  const refusals = ["gone.md", "src", "empty.md", "latin.md"].map((file) =>
    shop.refusal("new", "Tax", "--from", file),
  );
  expect((await Promise.all(refusals)).map(({ message }) => message)).toEqual([
    "There is no file gone.md.",
    "There is no file src.",
    "empty.md is empty.",
    "latin.md is not UTF-8 text.",
  ]);
  expect(shop.exists(".specs")).toBe(false);

  const { code, stdout } = await shop.cli("new", "Add tax", "--from", "idea.md");
  expect([code, stdout]).toEqual([0, expect.stringContaining("No criteria were found in idea.md")]);
  expect(shop.read((await shop.maestro("status", "add-tax")).path)).toMatch(
    /^# Add tax\n\nImported from `idea.md`.\n\n## Tax\n\nWe should add it.\n\n## Acceptance criteria\n/,
  );
});
