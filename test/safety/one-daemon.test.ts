import { once } from "node:events";
import { cpSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { REPOSITORY } from "../support/sandbox.js";
import { building, BUILT, FILES, gate, scriptedAgent, Shop, SOURCE } from "../support/shop.js";

const daemonsOf = (shop) =>
  shop.processes().filter(({ command }) => command.includes("bin/daemon.cjs"));

test("20 clients that start it at once, after a kill -9, get one daemon", async () => {
  const shop = await Shop.drafted();
  shop.kill(await shop.daemonPid());
  const polled = await Promise.all([1, 2, 3].map(() => shop.maestro("status")));
  expect([polled.map(({ daemon }) => daemon.running), shop.processes()]).toEqual([
    [false, false, false],
    [],
  ]);

  const started = await Promise.all(
    Array.from({ length: 20 }, () => shop.maestro("daemon", "start")),
  );
  expect(new Set(started.map(({ pid }) => pid)).size).toBe(1);
  await expect.poll(() => daemonsOf(shop).map(({ pid }) => pid)).toEqual([started[0].pid]);
});

test("a 300-character path with spaces and accents works, for the project and for its state", async () => {
  const folder = `${"dossier d'été très long ".repeat(7)}/${"Überraschung & $co ".repeat(7)}x`;
  const shop = new Shop({ folder });
  shop.env.MAESTRO_STATE_DIR = join(shop.base, "state", folder);
  shop.write(FILES);
  shop.configure({});
  shop.script({});
  shop.commit();
  await shop.maestro("trust");
  await shop.draft();
  shop.tick("A1");
  expect([
    shop.root.length > 300,
    (await shop.wait()).phase,
    shop.git("status", "--porcelain"),
  ]).toEqual([true, "candidate-ready", ""]);
  await shop.maestro("daemon", "stop");
  expect(shop.exists(shop.project.socket)).toBe(false);
});

test("two worktrees keep to their own files and branch", async () => {
  const main = await Shop.approved({
    script: { builder: [building({}, { run: gate() }), building()] },
  });
  await main.reached();
  main.git("worktree", "add", "--quiet", "-b", "side", "../side", "HEAD^{/^start}");
  const side = main.at("../side");
  expect((await side.refusal("new", "x")).code).toBe("UNTRUSTED");
  await side.maestro("trust");
  await side.draft(undefined, "On the side");
  await side.maestro("approve");

  expect([(await side.wait()).phase, (await main.status()).phase]).toEqual([
    "candidate-ready",
    "builder-running",
  ]);
  main.openGate();
  await main.wait();
  expect(daemonsOf(main)).toHaveLength(2);
  const specsOn = (branch) => main.git("ls-tree", "-d", "--name-only", `${branch}:.specs`);
  expect([
    specsOn("main"),
    specsOn("side"),
    main.git("status", "--porcelain"),
    side.git("status", "--porcelain"),
  ]).toEqual([main.id, side.id, "", ""]);
});

test("a project in a subfolder leaves the rest of the repository alone", async () => {
  const simplifier = { write: { [SOURCE]: "ruined", "README.md": null } };
  const top = await Shop.open({ files: { "other/file.txt": "committed" }, script: { simplifier } });
  const shop = top.at("packages/shop");
  shop.write(FILES);
  shop.configure({ simplifier: {} });
  top.commit();
  top.write({ "other/file.txt": "mine", "other/new.txt": "mine" });

  await shop.maestro("trust");
  await shop.draft();
  await shop.maestro("approve");
  expect(await shop.wait()).toMatchObject({
    phase: "candidate-ready",
    warnings: [expect.stringContaining("undone"), expect.any(String)],
  });
  expect([shop.read(SOURCE), top.git("status", "--porcelain")]).toEqual([
    BUILT,
    " M other/file.txt\n?? other/new.txt",
  ]);
  expect(shop.read(shop.file("report.md"))).toContain("- `src/total.js`");
  expect((await shop.maestro("prove", "--since", "HEAD^{/work}")).specs).toMatchObject([
    { criteria: [{ verdict: "proven" }] },
  ]);
  expect((await top.maestro("status")).specs).toEqual([]);
});

test("a client of another version restarts an idle daemon and says so, but leaves a busy one", async () => {
  const shop = await Shop.approved({ script: { builder: building({}, { run: gate() }) } });
  const later = join(shop.base, "later");
  for (const name of ["bin", "src", "machines", "agents"])
    cpSync(join(REPOSITORY, name), join(later, name), { recursive: true });
  symlinkSync(join(REPOSITORY, "node_modules"), join(later, "node_modules"));
  shop.write({ "../later/package.json": JSON.stringify({ type: "module", version: "99.0.0" }) });
  const startLater = () => shop.exec(["node", join(later, "bin/maestro.cjs"), "daemon", "start"]);

  await shop.reached();
  const pid = await shop.daemonPid();
  expect([(await startLater()).stderr, await shop.daemonPid()]).toEqual([
    expect.stringContaining("It is busy"),
    pid,
  ]);
  shop.openGate();
  await shop.wait();
  expect(await startLater()).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Restarted the idle daemon"),
    stdout: expect.stringContaining("version 99.0.0"),
  });
});

test("a subscriber that stops reading is dropped, and stalls nothing", async () => {
  const chatter = `node -e 'const line = ("x".repeat(299) + "\\n").repeat(5); (function say() { if (!fs.existsSync(process.env.SANDBOX + "/enough")) process.stdout.write(line, () => setImmediate(say)); })()'`;
  const shop = await Shop.drafted({
    config: {
      builder: { command: ["sh", "-c", `${chatter}; exec ${scriptedAgent.command.join(" ")}`] },
    },
  });
  const stuck = connect(shop.project.socket).on("error", () => {});
  stuck.write("GET /v1/events HTTP/1.1\r\nhost: maestro\r\n\r\n");
  await once(stuck, "readable");

  await shop.maestro("approve");
  await expect.poll(() => shop.daemonLog()).toContain("dropped a subscriber");
  shop.write({ "../enough": "" });
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(
    Number(
      /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${await shop.daemonPid()}/status`, "utf8"))[1],
    ),
  ).toBeLessThan(350_000);
  stuck.destroy();
});

test("another user cannot reach the socket", async () => {
  const shop = await Shop.drafted();
  const { socket } = shop.project;
  expect([statSync(socket).mode & 0o777, statSync(dirname(socket)).mode & 0o777]).toEqual([
    0o600, 0o700,
  ]);

  // Only root can become another user. For anyone else the modes above are the test.
  shop.sh('chmod 755 "$SANDBOX" "$MAESTRO_STATE_DIR"');
  const stranger =
    process.getuid() === 0
      ? ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
      : undefined;
  const curl = ["curl", "--silent", "--unix-socket", socket, "http://localhost/v1/daemon"];
  const COULD_NOT_CONNECT = 7;
  expect([
    (await shop.exec(curl)).code,
    stranger && (await shop.exec([...stranger, ...curl])).code,
  ]).toEqual([0, stranger && COULD_NOT_CONNECT]);
});

test("the daemon exits when its project is deleted, and takes its agent along", async () => {
  const shop = await Shop.approved({ script: { builder: building({}, { run: gate() }) } });
  await shop.reached();
  rmSync(shop.root, { recursive: true });
  await expect.poll(() => shop.processes()).toEqual([]);
  expect(shop.exists(".")).toBe(false);
});
