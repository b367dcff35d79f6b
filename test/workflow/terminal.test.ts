import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { openScreen } from "../support/screen.js";
import { building, escalating, FILES, gate, GATED_PROBE, Shop, SOURCE } from "../support/shop.js";

const staying = (command) => `${command}; echo "exit $?"; read done`;

test("watch shows the agent, then the criterion going green, red and green", async () => {
  const afterRed = `if [ -e "$SANDBOX/gate.open" ] && grep -q 'net + tax' ${SOURCE}; then ${gate("restored")}; fi`;
  const builder = building({ probe: `${afterRed}; ${GATED_PROBE}` }, { run: gate("agent") });
  const shop = await Shop.approved({ script: { builder } });
  await shop.reached("agent");
  const screen = openScreen(shop, staying("maestro watch"));
  await screen.shows(
    /builder-running · B1 on command, attempt 1[^]*draft → build → verify[^]*AC1 +· · · +· · · +· · · +The total[^]*B1 started/,
  );

  shop.openGate("agent");
  await screen.shows(/do not commit: src\/total.js[^]*AC1 +✓ · ·/);
  shop.openGate();
  await screen.shows(/AC1 +✓ ✗ ·/);
  shop.openGate("restored");
  await screen.shows(/candidate-ready[^]*AC1 +proven[^]*exit 0/);
});

test("piped, watch and log --follow print plain lines as they come", async () => {
  const shop = await Shop.approved({ script: { builder: building({}, { run: gate() }) } });
  await shop.reached();
  const [watching, following] = [
    shop.exec(["sh", "-c", "maestro watch"]),
    shop.exec(["sh", "-c", "maestro log -f > ../log"]),
  ];
  await expect.poll(() => shop.exists("../log") && shop.read("../log")).toContain("B1 started");
  shop.openGate();

  expect(await watching).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/V1 AC1 \(cross\) proven\n[^]*candidate-ready/),
  });
  expect([(await following).code, shop.read("../log").replace("\nNext", "\n\nNext")]).toEqual([
    0,
    (await shop.cli("log")).stdout,
  ]);
  expect((await watching).stdout).not.toContain("\x1b");
});

test("the init wizard asks for the agents and the check", async () => {
  const sandbox = new Sandbox();
  sandbox.write({ ...FILES, Makefile: "test:\n", "../bin/pi": "#!/bin/sh\n" });
  const screen = openScreen(sandbox, staying("maestro init"));
  await screen.shows(/Which agent builds\?[^]*pi[^]*external/);
  screen.press("Enter");
  await screen.shows("Which agent verifies?");
  screen.press("Up", "Enter");
  await screen.shows(/must pass after every build[^]*make test/);
  screen.press("Enter");
  await screen.shows("exit 0");
  expect(sandbox.read("maestro.config.ts")).toContain(
    'builder: { agent: "pi" },\n  verifier: { agent: "external" },\n  checks: ["make test"],',
  );
});

test("the decide wizard asks about a changed config, then each question, and insists on a reason", async () => {
  const shop = await Shop.ran({ script: { builder: [escalating(), building()] } });
  shop.configure({ maxAttempts: 2 });
  const screen = openScreen(shop, staying("maestro decide"), { rows: 50 });
  await screen.shows(/has changed since you trusted[^]*● No/);
  screen.press("y");
  await screen.shows(/E1: Round the tax\?[^]*Whole cents[^]*Your answer to E1/);
  screen.press("Down", "Down", "Enter");
  await screen.shows("Your reason");
  screen.press("Enter");
  await screen.shows("This needs an answer.");
  screen.press("Round half up", "Enter");
  await screen.shows("Record E1=other?");
  screen.press("Enter");
  await screen.shows("exit 0");
  expect(shop.events().find(({ answers }) => answers).answers).toEqual([
    { id: "E1", choice: "other", reason: "Round half up" },
  ]);
});

test("colour needs a terminal, and follows NO_COLOR", async () => {
  const shop = await Shop.drafted();
  const onTerminal = async (env) =>
    (
      await shop.exec(["script", "--quiet", "--command", "maestro status", "/dev/null"], {
        env: { TERM: "xterm", ...env },
      })
    ).stdout;
  expect(
    [await onTerminal({}), await onTerminal({ NO_COLOR: "1" })].map((text) => [
      text.includes("drafting-spec"),
      text.includes("\x1b["),
    ]),
  ).toEqual([
    [true, true],
    [true, false],
  ]);
});
