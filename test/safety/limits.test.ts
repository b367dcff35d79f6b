import { expect, test } from "vitest";
import { limits } from "../../machines/limits.js";
import { Shop, specWith } from "../support/shop.js";

const criteria = (n) =>
  Array.from({ length: n }, (_, index) => `## AC${index + 1}: One\n\nText.\n`).join("\n");

test("a spec at the limits is read, and one past them is refused", async () => {
  const shop = await Shop.drafted({
    spec: criteria(limits.criteria).padEnd(limits.documentBytes, "word "),
  });
  expect((await shop.maestro("check")).specs[0].criteria).toHaveLength(limits.criteria);

  shop.edit(shop.file("spec.md"), (text) => `${text}x`);
  expect(await shop.refusal("approve")).toMatchObject({
    code: "TOO_LARGE",
    message: `${shop.file("spec.md")} is larger than the limit of 1 MB.`,
  });
  expect(await shop.cli("check")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("limit of 1 MB"),
  });

  shop.write({ [shop.file("spec.md")]: criteria(limits.criteria + 1) });
  expect((await shop.refusal("approve")).message).toContain("more than 200 criteria");

  shop.write({ [shop.file("spec.md")]: specWith() });
  shop.sh(`truncate -s 10G ${shop.file("prototypes/video.mp4")}`);
  expect((await shop.refusal("approve")).message).toContain(
    "prototypes is larger than the limit of 64 MB",
  );
  expect((await shop.refusal("new", "x".repeat(limits.titleLength + 1))).message).toContain(
    "title: Too big",
  );
  expect(shop.eventTypes()).toEqual(["spec-created"]);
});

test("a decision file past its limit, or not in UTF-8, gets a message and is left alone", async () => {
  const shop = await Shop.drafted();
  const file = shop.file("decisions/A1.md");
  shop.sh(`truncate -s 10G ${file}`);
  expect((await shop.wait()).problems).toEqual([
    expect.stringContaining(`${file} is larger than the limit of 8 MB`),
  ]);

  shop.write({ [file]: Buffer.from("\ufeff- [x] Approve\n", "utf16le") });
  expect(await shop.wait()).toMatchObject({
    phase: "drafting-spec",
    problems: [expect.stringContaining("is not UTF-8 text. Save it again as UTF-8.")],
  });
});
