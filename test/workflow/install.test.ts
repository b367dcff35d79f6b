import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageSandbox } from "../support/package.js";

test.each([
  ["a Git URL", (sandbox) => `git+file://${sandbox.root}`],
  [
    "a tarball",
    (sandbox) => join(sandbox.base, sandbox.sh("npm pack --silent --pack-destination ..")),
  ],
])(
  "installed from %s, the demo and the client run outside the checkout",
  { timeout: 240_000 },
  async (_, sourceOf) => {
    const sandbox = packageSandbox();
    const home = sandbox.at("../home");
    const install = await home.exec([
      "npm",
      "install",
      "--global",
      "--no-audit",
      "--no-fund",
      "--prefix",
      `${sandbox.base}/global`,
      sourceOf(sandbox),
    ]);
    expect(install).toMatchObject({ code: 0 });
    rmSync(sandbox.root, { recursive: true });

    const demo = await home.cli("demo");
    expect(demo).toMatchObject({ code: 0, stderr: "" });
    expect(demo.stdout).toMatch(
      /agents in this demo are scripts[^]*escalated[^]*AC2 survived[^]*1 finding[^]*candidate-ready\n\n {2}AC1 +proven.*\n {2}AC2 +proven/,
    );
    expect(readdirSync(sandbox.env.TMPDIR).filter((name) => name.startsWith("maestro"))).toEqual(
      [],
    );
    await expect.poll(() => sandbox.processes()).toEqual([]);

    const script =
      'import { connect } from "maestro-daemon"; console.log((await (await connect()).call("specs", {})).daemon.running)';
    expect(
      await sandbox.at("../global/lib").exec(["node", "--input-type=module", "--eval", script]),
    ).toMatchObject({ stdout: "true\n" });
  },
);
