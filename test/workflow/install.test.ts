import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { NODE, REPOSITORY, Sandbox } from "../support/sandbox.js";

/** The way to the registry, and nothing else of the real environment. */
const network = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy|npm_config_registry)$/i.test(name),
  ),
);

/** A sandbox whose project is a Git repository of this package, as it is on disk. */
function packageSandbox() {
  const sandbox = new Sandbox({ folder: "package", env: network });
  const files = execFileSync(
    "git",
    ["ls-files", "-z", "--cached", "--others", "--exclude-standard"],
    { cwd: REPOSITORY, encoding: "utf8" },
  );
  for (const file of files.split("\0").filter((each) => each && existsSync(join(REPOSITORY, each))))
    cpSync(join(REPOSITORY, file), sandbox.path(file));
  sandbox.commit();
  rmSync(join(sandbox.bin, "maestro"));
  sandbox.env.PATH = `${sandbox.base}/global/bin:${sandbox.bin}:${dirname(NODE)}:/usr/bin:/bin`;
  return sandbox;
}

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
