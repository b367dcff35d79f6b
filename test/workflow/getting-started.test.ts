import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPOSITORY, Sandbox } from "../support/sandbox.js";
import { building, finding, Shop, verifying, WORK } from "../support/shop.js";

test("the commands of the getting-started page do what it says", async () => {
  const page = readFileSync(join(REPOSITORY, "docs/getting-started.md"), "utf8");
  const script = [...page.matchAll(/```sh\n([^]*?)```/g)].map(([, block]) => block).join("");
  const sandbox = new Sandbox({ git: false });

  const { code, stdout, stderr } = await sandbox.exec(["bash", "-ec", script]);
  expect([code, stderr.replace(/^\s*Next: .*\n/gm, "")]).toEqual([0, ""]);
  expect(stdout).toMatch(
    /AC1 survived[^]*verifier-running[^]*findings-decision[^]*candidate-ready[^]*Every caller gives a name[^]*1 proven, 0 failing/,
  );
  expect([
    sandbox.at("greeter").git("status", "--porcelain"),
    sandbox.exists("report.html"),
  ]).toEqual(["", true]);
});

test("prettier --check still passes after init and a whole workflow", async () => {
  const prettier = `node ${join(REPOSITORY, "node_modules/prettier/bin/prettier.cjs")}`;
  const shop = new Shop();
  shop.write({ ...WORK, ".prettierrc": '{ "singleQuote": true, "useTabs": true }' });
  shop.sh(`${prettier} --write .`);
  shop.commit();
  await shop.maestro("init", "--yes");

  shop.configure({});
  shop.git("commit", "--all", "--message", "scripted agents");
  shop.script({
    builder: building({}, { write: {} }),
    verifier: verifying({}, { findings: [finding()] }),
  });
  await shop.maestro("trust");
  await shop.draft();
  await shop.maestro("approve");
  await shop.wait();
  await shop.maestro("decide", "F1=reject:Fine.");
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(await shop.exec(["sh", "-c", `${prettier} --check .`])).toMatchObject({ code: 0 });
});
