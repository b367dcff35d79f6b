import { expect, test } from "vitest";
import { call, installPi, onPi, scriptModels, writeAll } from "../support/model.js";
import { BUILT, scriptedAgent, Shop, SOURCE, WORK } from "../support/shop.js";

// The shortest limit is a minute, so this has a file of its own, to pass while others run.
test(
  "a timeout ends Pi and a command alike, with a hold, no process, and the work kept",
  { timeout: 150_000 },
  async () => {
    const models = await scriptModels({
      builder: [writeAll(WORK), call("bash", { command: "setsid sleep 600 & sleep 600" })],
    });
    const onPiShop = await Shop.open({
      config: { builder: onPi("builder", { timeoutMinutes: 1 }) },
    });
    installPi(onPiShop, models);
    const onCommand = await Shop.open({
      config: { builder: { ...scriptedAgent, timeoutMinutes: 1 } },
      script: { builder: { write: WORK, run: "sleep 600" } },
    });

    await Promise.all(
      [onPiShop, onCommand].map(async (shop) => {
        await shop.draft();
        await shop.maestro("approve");
        expect(await shop.wait()).toMatchObject({
          phase: "ready-for-builder",
          hold: {
            code: "run-failed",
            message: expect.stringContaining("timed out after 1 minute"),
          },
        });
        expect([shop.read(SOURCE), shop.strays()]).toEqual([BUILT, []]);
      }),
    );
  },
);
