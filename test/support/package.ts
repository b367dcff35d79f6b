import { execFileSync } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { NODE, REPOSITORY, Sandbox } from "./sandbox.js";

/** The way to the registry, and nothing else of the real environment. */
const network = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy|npm_config_registry)$/i.test(name),
  ),
);

/** A sandbox whose project is a Git repository of this package, as it is on disk. */
export function packageSandbox() {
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
