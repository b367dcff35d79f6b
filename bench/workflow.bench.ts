import { test } from "vitest";
import { call, handOff, installPi, onPi, scriptModels } from "../test/support/model.js";
import { edit, FILES } from "../test/support/shop.js";
import { median, NODE_START, report, timeInTurn } from "./measure.js";
import { openShop, random, specText, words } from "./projects.js";

/** Work on `count` criteria, each in a file of its own. A `grep` proves it, and costs next to nothing. */
function job(count, probeOf = (file) => `grep -q built ${file}`) {
  const files = Array.from({ length: count }, (_, index) => `work/${index}.txt`);
  const claims = (replacement) =>
    files.map((file, index) => ({
      id: `AC${index + 1}`,
      probe: probeOf(file),
      breakage: edit("built", replacement, file),
    }));
  return {
    spec: specText(count),
    write: Object.fromEntries(files.map((file) => [file, `built: ${words(50)}\n`])),
    builder: { status: "done", summary: "Built.", acceptanceCriteria: claims("") },
    verifier: { summary: "Verified.", acceptanceCriteria: claims("other") },
    simplifier: { summary: "Left as it is." },
  };
}

/** Agents that are one `curl` each, and note the time that they take. */
async function instantShop({ spec, write, ...handoffs }, files = FILES) {
  const agent = `a=$EPOCHREALTIME; [ $MAESTRO_ROLE != builder ] || cp -r "$SANDBOX/work" .
curl -s --unix-socket "$MAESTRO_SOCKET" -H "authorization: Bearer $MAESTRO_RUN_TOKEN" -d "@$SANDBOX/$MAESTRO_ROLE.json" -w '%{time_total}' -o /dev/null http://x/v1/specs/-/handoff > "$SANDBOX/asked"
echo $a $EPOCHREALTIME $(< "$SANDBOX/asked") >> "$SANDBOX/agent-times"`;
  const role = { command: ["bash", "-c", agent] };
  const shop = await openShop({
    files,
    config: { builder: role, verifier: role, simplifier: role },
  });
  shop.at("..").write(write);
  for (const [name, handoff] of Object.entries(handoffs))
    shop.write({ [`../${name}.json`]: JSON.stringify({ handoff }) });
  return Object.assign(shop, { spec });
}

/** From approval to candidate-ready and committed, in ms, less the agents' own time and the probes'. */
async function overhead(shop) {
  shop.sh(
    "git rm -qr --ignore-unmatch work; git commit -q --allow-empty -m again; git status >/dev/null; rm -f ../agent-times",
  );
  const id = await shop.draft(shop.spec);
  const start = performance.now();
  await shop.client.call("approve", { id });
  const { phase } = await shop.client.call("wait", { id });
  const total = performance.now() - start;
  if (phase !== "candidate-ready") throw new Error(`The spec is ${phase}.`);

  // The daemon's time for a handoff is the daemon's, though the agent waits through it.
  const agents = shop
    .read("../agent-times")
    .trim()
    .split("\n")
    .map((line) => line.split(" "))
    .reduce((sum, [a, b, asked]) => sum + (b - a - asked) * 1000, 0);
  const { proofs } = shop.events().findLast(({ evidence }) => evidence).evidence;
  const probes = proofs.reduce(
    (sum, { source, green, red, restored }) =>
      sum + (source === "cross" ? 0 : green.durationMs + red.durationMs + restored.durationMs),
    0,
  );
  return total - agents - probes;
}

/** The medians of a small and a large project's overheads, and of their baselines, taken in turn. */
async function compare(small, large) {
  const rounds = [];
  for (let round = 0; round < 7; round++) {
    const [node, status] = await timeInTurn(large, [NODE_START, "git status"], { rounds: 3 });
    const base = await overhead(small);
    rounds.push([base / node, ((await overhead(large)) - base) / status]);
  }
  return [0, 1].map((column) => median(rounds.map((each) => each[column])));
}

test("a whole workflow", async () => {
  const folders = Array.from({ length: 500 + random(2000) }, () =>
    words(2 + random(3)).replaceAll(" ", "/"),
  );
  const files = Object.fromEntries(
    Array.from({ length: 50_000 }, (_, index) => [
      `${folders[index % folders.length]}/${index}.txt`,
      `${index}\n`,
    ]),
  );
  const [small, large] = [await instantShop(job(6)), await instantShop(job(6), files)];
  const [base, more] = await compare(small, large);
  report("approval → candidate-ready, less agents and probes", base, "Node", 40);
  report("the same with 50,000 files, in addition", more, "git status", 15);

  for (const shop of [small, large]) shop.write({ ".git/hooks/pre-commit": "#!/bin/sh\n" });
  report("the same with a pre-commit hook", (await compare(small, large))[1], "git status", 15);
});

test("prove", async () => {
  const counted = (file) => `echo >> "$SANDBOX/runs"; sleep 0.2; grep -q built ${file}`;
  const shop = await instantShop(job(10, counted));
  await overhead(shop);
  await shop.maestro("daemon", "stop");
  shop.write({ "../runs": "" });
  await shop.maestro("prove");
  const loop = `for run in $(seq ${shop.read("../runs").length}); do bash -c '${counted("work/0.txt")}'; done`;
  const [bare, proven] = await timeInTurn(shop, [loop, "maestro prove"], { rounds: 1 });
  report("prove, 10 criteria with 200 ms probes", proven / bare, "a shell loop", 1.1);
});

test("model requests", async () => {
  const requests = [];
  for (const count of [1, 20]) {
    const { spec, write, builder, verifier } = job(count);
    const models = await scriptModels({
      builder: [call("bash", { command: `cp -r "$SANDBOX/work" .` }), handOff("builder", builder)],
      verifier: [handOff("verifier", verifier)],
    });
    const shop = await openShop({
      config: { builder: onPi("builder"), verifier: onPi("verifier") },
    });
    shop.at("..").write(write);
    installPi(shop, models);
    await shop.draft(spec);
    await shop.maestro("approve");
    if ((await shop.wait()).phase !== "candidate-ready")
      throw new Error("The spec did not finish.");
    requests.push(Object.values(models.requests).flat().length);
  }
  report(
    `model requests with Pi, 20 criteria against 1 (${requests[0]})`,
    requests[1] / requests[0],
    "times",
    1,
  );
});
