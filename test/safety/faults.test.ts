import { chmodSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { building, BUILT, gate, GATED_PROBE, Shop, SOURCE } from "../support/shop.js";

const underBreakage = async (options = {}) => {
  const shop = await Shop.approved({
    script: { builder: building({ probe: GATED_PROBE }) },
    ...options,
  });
  await shop.reached();
  return shop;
};

async function crash(shop) {
  shop.kill(await shop.daemonPid());
  await expect.poll(() => shop.processes()).toEqual([]);
}

test("when the guardian dies too, any command restores the breakage first", async () => {
  const shop = await underBreakage();
  const all = shop.processes();
  for (const signal of ["SIGSTOP", "SIGKILL"]) for (const { pid } of all) shop.kill(pid, signal);
  shop.openGate();
  await expect.poll(() => shop.processes()).toEqual([]);
  expect(shop.read(SOURCE)).not.toBe(BUILT);

  expect((await shop.cli("log")).stderr).toContain("Restored the files");
  expect([shop.read(SOURCE), shop.processes()]).toEqual([BUILT, []]);
  await shop.maestro("daemon", "start");
  expect((await shop.wait()).phase).toBe("candidate-ready");
});

test.each([
  ["on top of the breakage", (broken) => `${broken}// mine\n`, BUILT, "// mine"],
  [
    "from an editor that had the unbroken text",
    () => `${BUILT}// mine\n`,
    `${BUILT}// mine\n`,
    "net + tax",
  ],
])(
  "a file saved %s keeps both versions, and voids the proof",
  async (_, change, inPlace, aside) => {
    const shop = await underBreakage();
    shop.edit(SOURCE, change);
    shop.openGate();
    const { hold } = await shop.wait();
    expect(hold).toMatchObject({
      code: "run-failed",
      message: expect.stringContaining(`${SOURCE} was changed while a proof had it broken`),
    });
    expect([shop.read(SOURCE), shop.saved()]).toMatchObject([
      inPlace,
      [{ text: expect.stringContaining(aside) }],
    ]);
    expect(hold.message).toContain(shop.saved()[0].name);
  },
);

test("a run is resumed twice, and then held", async () => {
  const shop = await Shop.approved({ script: { builder: building({}, { run: gate() }) } });
  for (let crashes = 0; crashes < 3; crashes++) {
    await shop.reached();
    await crash(shop);
    shop.write({ "../gate.reached": null });
    await shop.maestro("daemon", "start");
  }
  expect((await shop.wait()).hold).toMatchObject({
    code: "run-failed",
    message: expect.stringContaining("died 3 times"),
  });
  shop.openGate();
  await shop.maestro("run");
  expect((await shop.wait()).phase).toBe("candidate-ready");
});

test("what the owner changes between a crash and the restart is not taken for the builder's", async () => {
  const shop = await Shop.approved({ script: { builder: building({}, { run: gate() }) } });
  await shop.reached();
  await crash(shop);
  shop.write({ "README.md": "mine" });
  await shop.maestro("daemon", "start");
  expect((await shop.wait()).hold).toEqual({
    code: "dirty-tree",
    message: expect.stringMatching(/left: README\.md\.$/),
  });
});

test("a torn last line is set aside, and the log goes on", async () => {
  const shop = await Shop.withFindings();
  await shop.maestro("daemon", "stop");
  shop.edit(shop.file("events.jsonl"), (text) => `${text}{"v":1,"seq":9,"at":"20`);
  expect((await shop.status()).hold).toBeNull();
  await shop.maestro("decide", "F1=reject:No.", "F2=reject:No.");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.saved()).toMatchObject([{ text: expect.stringMatching(/"at":"20$/) }]);
});

test("a disk that fills up in the middle of a line gives a refusal, and the log is as it was", async () => {
  const shop = await Shop.withFindings();
  const [pid, log] = [await shop.daemonPid(), shop.read(shop.file("events.jsonl"))];
  shop.sh(
    `prlimit --pid ${pid} --fsize=${statSync(shop.path(shop.file("events.jsonl"))).size + 40}:`,
  );
  expect(await shop.refusal("decide", "F1=reject:No.", "F2=reject:No.")).toMatchObject({
    code: "WRITE_FAILED",
    exit: 1,
  });
  expect([shop.read(shop.file("events.jsonl")), shop.git("status", "--porcelain")]).toEqual([
    log,
    "",
  ]);

  shop.sh(`prlimit --pid ${pid} --fsize=unlimited:`);
  await shop.maestro("decide", "F1=reject:No.", "F2=reject:No.");
  expect((await shop.wait()).phase).toBe("candidate-ready");
});

test("a disk that fills up during a run holds the spec, and `run` goes on", async () => {
  const shop = await Shop.approved({ script: { builder: building({}, { afterwards: gate() }) } });
  await shop.reached();
  const pid = await shop.daemonPid();
  shop.sh(
    `prlimit --pid ${pid} --fsize=${statSync(shop.path(shop.file("events.jsonl"))).size + 40}:`,
  );
  shop.openGate();
  expect((await shop.wait()).hold).toMatchObject({
    code: "run-failed",
    message: expect.stringContaining("EFBIG"),
  });
  expect([shop.read(SOURCE), shop.strays()]).toEqual([BUILT, []]);

  shop.sh(`prlimit --pid ${pid} --fsize=unlimited:`);
  await shop.maestro("run");
  expect((await shop.wait()).phase).toBe("candidate-ready");
});

test("an unwritable folder gives a refusal, and no half-made spec", async () => {
  const shop = await Shop.drafted();
  await shop.maestro("daemon", "stop");
  // Permissions do not bind root until it gives up the right to override them.
  const bound = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];
  await shop.exec([...bound, "maestro", "daemon", "start"]);
  const look = () => shop.sh("find .specs -type f | sort | xargs cat");
  const before = look();

  shop.sh("chmod -R a-w .specs");
  expect([await shop.refusal("new", "Other"), await shop.refusal("approve")]).toMatchObject([
    { code: "WRITE_FAILED" },
    { code: "WRITE_FAILED" },
  ]);
  expect(look()).toBe(before);

  // A folder that takes no new files could take the event, but not its projections.
  chmodSync(shop.path(shop.file("events.jsonl")), 0o644);
  expect((await shop.refusal("approve")).code).toBe("WRITE_FAILED");
  expect(look()).toBe(before);

  shop.sh("chmod -R u+w .specs");
  await shop.maestro("approve");
  expect((await shop.wait()).phase).toBe("candidate-ready");
});
