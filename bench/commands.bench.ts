import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, test } from "vitest";
import { ticked } from "../test/support/shop.js";
import { inNodes, median, NODE_START, percentile, report, timeInTurn } from "./measure.js";
import { addPeerItems, installPeers } from "./peers.js";
import { addSpec, histories, openShop, shopOf, specText } from "./projects.js";

const STATUS = "maestro status --all --json";
const CHECK = "maestro check --all --json";

beforeAll(installPeers);

test.each([
  [10, 2, 2.5],
  [100, 2, undefined],
  [1000, 3, 6],
])("%i specs", async (size, servedTarget, stoppedTarget) => {
  const shop = await shopOf(size);
  const peers = addPeerItems(shop, size);
  const [uncached] = await inNodes(shop, [STATUS], {
    before: 'rm -f "$MAESTRO_STATE_DIR"/*/summaries-*',
    rounds: 3,
  });
  report(`status --all, ${size} specs, the first in a checkout`, uncached, "Node");
  const [stopped] = await inNodes(shop, [STATUS]);
  report(`status --all, ${size} specs, daemon stopped`, stopped, "Node", stoppedTarget);
  const [check, validate] = await inNodes(shop, [CHECK, peers.validate], { rounds: 5 });
  report(
    `check --all, ${size} specs (OpenSpec: ${validate.toFixed(1)})`,
    check,
    "Node",
    validate / 4,
  );

  if (size === 1000)
    report(
      "daemon start, 980 finished specs and 20 open",
      ...(await inNodes(shop, ["maestro daemon start"], {
        before: "maestro daemon stop",
        rounds: 9,
      })),
      "Node",
      8,
    );
  await shop.maestro("daemon", "stop");
  await shop.maestro("daemon", "start");
  await sleep(3000);
  if (size === 1000) await reportIdle(shop);

  const [[served], [list]] = [
    await inNodes(shop, [STATUS]),
    await inNodes(shop, [peers.list], { rounds: 5 }),
  ];
  report(
    `status --all, ${size} specs, daemon running (Backlog.md: ${list.toFixed(1)})`,
    served,
    "Node",
    servedTarget,
  );
});

async function reportIdle(shop) {
  const pid = await shop.daemonPid();
  const cpuMs = () => Number(readFileSync(`/proc/${pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;
  await sleep(20_000);
  const before = cpuMs();
  await sleep(60_000);
  report("idle daemon, processor", ((cpuMs() - before) / 60_000) * 100, "% of a core", 0.1);
  const resident =
    Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) * 1024;
  report(
    "idle daemon, memory",
    resident / Number(shop.sh("node -p 'process.memoryUsage.rss()'")),
    "bare Node's",
    2.5,
  );
}

test("single commands, and a saved file", async () => {
  const shop = await shopOf(100);
  const ROUNDS = 15;
  const several = (count, history) => Array.from({ length: count }, () => addSpec(shop, history));
  const [drafts, undecided, toTick] = [
    several(ROUNDS + 1),
    several(ROUNDS + 1, histories.undecided),
    several(200, histories.undecided),
  ];
  await shop.maestro("daemon", "start");
  const each = (ids) => `$(set -- ${ids.join(" ")}; shift $i; echo $1)`;
  const commands = {
    new: 'maestro new "Draft $i"',
    approve: "maestro approve $draft",
    decide: "maestro decide $undecided F1=fix-code",
    log: `maestro log ${shop.ids[0]}`,
    report: `maestro report ${shop.ids[1]} 2>&1`,
  };
  // The commit that follows a command is waited out, so that it does not slow the next one.
  const before = `draft=${each(drafts)}; undecided=${each(undecided)}; maestro wait $draft`;
  const figures = await inNodes(shop, Object.values(commands), { rounds: ROUNDS, before });
  Object.keys(commands).forEach((name, index) =>
    report(`${name}, daemon running`, figures[index], "Node", 3),
  );

  const [node] = await timeInTurn(shop, [NODE_START]);
  const messages = (await shop.client.events())[Symbol.asyncIterator]();
  const delays = [];
  for (const id of toTick) {
    const start = performance.now();
    shop.edit(`.specs/${id}/decisions/V1.md`, (text) => ticked(text, { F1: "fix-code" }));
    while ((await messages.next()).value.event?.type !== "findings-decided");
    delays.push((performance.now() - start) / node);
    await shop.client.call("wait", { id });
    await sleep(50);
  }
  report("decision file saved → event on the stream, median", median(delays), "Node", 1);
  report("the same, 99th percentile", percentile(delays, 99), "Node", 3);
});

test("ten times the input", async () => {
  const growth = async (what, prepare, commands, sizes) => {
    const figures = [];
    for (const size of sizes) {
      const shop = await prepare(size);
      figures.push(await inNodes(shop, commands, { rounds: 3 }));
      shop.dispose();
    }
    commands.forEach((command, index) =>
      report(
        `${command}, ${what} (${figures[1][index].toFixed(1)} Node)`,
        figures[1][index] / figures[0][index],
        "times",
        10,
      ),
    );
  };
  const withLog = async (events) => {
    const shop = await openShop();
    addSpec(shop, () =>
      Array.from({ length: events }, (_, index) =>
        index % 2 ? { type: "pause" } : { type: "request-run", include: false },
      ),
    );
    return shop;
  };
  const withSpec = async (kilobytes) => {
    const shop = await openShop();
    shop.write({
      "spec.md": specText(kilobytes / 5).padEnd(kilobytes * 1000, "- and a line of notes\n"),
    });
    return shop;
  };
  await growth("100 KB → 1 MB", withSpec, ["maestro check spec.md"], [100, 1000]);
  await growth("1,000 → 10,000 events", withLog, ["maestro status", "maestro log"], [1000, 10_000]);
  await growth(
    "1,000 → 10,000 specs",
    shopOf,
    ["maestro status --all", "maestro check --all"],
    [1000, 10_000],
  );
});
