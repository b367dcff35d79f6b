import { expect, test } from "vitest";
import { call } from "../support/model.js";
import { equipOwner } from "../support/owner-pi.js";
import { openScreen } from "../support/screen.js";
import { building, GATED_PROBE, Shop, specWith } from "../support/shop.js";

test("on a terminal, a long spec scrolls and a stray Enter declines", async () => {
  const shop = await Shop.drafted({
    spec: `${specWith()}\n${"- 税込みの合計 \u001b[2J\n".repeat(10)}The last line.\n`,
    script: { builder: building({ probe: GATED_PROBE }) },
  });
  const { moves } = await equipOwner(shop);
  const screen = openScreen(shop, "pi");
  await screen.shows("assistant");
  await screen.enter("/maestro");
  await screen.shows("Maestro · waiting for you · drafting-spec");

  const approve = call("maestro_mark_spec_ready", {});
  moves.push(approve);
  await screen.enter("Ready?");
  await screen.shows("→ Not now");
  expect(screen.text()).not.toContain("The last line.");
  screen.press("NPage", "NPage", "NPage");
  await screen.shows(/税込みの合計 \ufffd\[2J\s+The last line/);
  screen.press("j", "y", "Enter");
  await screen.shows(/The owner declined[^]*Done\./);
  expect(shop.eventTypes()).toEqual(["spec-created"]);

  moves.push(approve);
  await screen.enter("Ask again.");
  await screen.shows("→ Not now");
  screen.press("Down", "Enter");
  await screen.shows(/B1 builder · [^]*do not commit: src\/total.js[^]*working · builder-running/);
});
