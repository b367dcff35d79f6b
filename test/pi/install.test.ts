import { once } from "node:events";
import { createReadStream, mkdirSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { call } from "../support/model.js";
import { equipOwner } from "../support/owner-pi.js";
import { packageSandbox } from "../support/package.js";
import { REPOSITORY } from "../support/sandbox.js";

/** Git clones from any server of plain files. */
async function serveGit(sandbox) {
  sandbox.git("repack", "-adq");
  const server = createServer(({ url }, response) =>
    createReadStream(sandbox.path(url.replace(/^.*\.git\/([^?]*).*/, ".git/$1")))
      .on("error", () => response.writeHead(404).end())
      .pipe(response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/owner/maestro.git`;
}

const pack = (sandbox) => join(sandbox.base, sandbox.sh("npm pack --silent --pack-destination .."));

test.each([
  ["the checkout's path", () => REPOSITORY],
  ["a tarball", (sandbox) => `npm:maestro-daemon@file:${pack(sandbox)}`],
  ["a Git URL", serveGit],
])("installed with `pi install` from %s, it works", { timeout: 240_000 }, async (_, sourceOf) => {
  const sandbox = packageSandbox();
  const project = sandbox.at("../project");
  mkdirSync(project.root);
  const { start } = await equipOwner(project, { packages: [] });
  const env = { npm_config_audit: "false", npm_config_fund: "false" };
  const install = await project.exec(["pi", "install", await sourceOf(sandbox)], { env });
  expect(install, install.stderr).toMatchObject({ code: 0 });
  rmSync(sandbox.root, { recursive: true });

  const pi = start();
  await pi.command("/maestro", "Trust it", "Use the defaults");
  await pi.talk([call("maestro_create_spec", { title: "Hello" })]);
  await expect.poll(() => pi.status).toBe("Maestro · waiting for you · drafting-spec · Hello");
  expect(pi.faults).toEqual([]);
});
