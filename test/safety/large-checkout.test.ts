import { expect, test } from "vitest";
import { openGit } from "../../src/workspace/open-checkout.js";
import { building, BUILT, edit, FILES, Shop, SOURCE, WORK } from "../support/shop.js";

// Long names fill an index with few files.
const DEEP = ["a", "b", "c"].map((letter) => letter.repeat(250)).join("/");
const BALLAST = Array.from({ length: 1400 }, (_, index) => [`${DEEP}/${index}`, ""]);

async function largeShop({ files = FILES, ...options } = {}) {
  const shop = await Shop.drafted({
    files: { ...files, ...Object.fromEntries(BALLAST) },
    ...options,
  });
  expect(openGit(shop.project, shop.env).isLarge).toBe(true);
  return shop;
}

const FINISHED = { phase: "candidate-ready", hold: null, warnings: [] };
const traced = (shop) => ({ env: { GIT_TRACE: shop.path("../trace") } });
const commitsByGit = (shop) => shop.read("../trace").match(/built-in: git commit /g)?.length ?? 0;

test("gets the same commits without `git commit`, and the owner's staged work stays staged", async () => {
  const history = async (opening) => {
    const shop = await opening;
    shop.write({ ".specs/notes.txt": "mine" });
    shop.git("add", ".specs/notes.txt");
    await shop.maestro("approve", traced(shop));
    expect(await shop.wait()).toMatchObject(FINISHED);
    expect(shop.git("status", "--porcelain")).toBe("A  .specs/notes.txt");
    shop.git("fsck", "--strict");
    const log = shop.git("log", "--summary", "--format=%an %ae %cn %ce%n%B", "HEAD@{8}..");
    const text = [
      log,
      shop.git("reflog", "--format=%gs"),
      shop.git("for-each-ref", "--format=%(refname)"),
    ];
    return [commitsByGit(shop), text.join("\n").replaceAll(shop.id, "ID")];
  };
  const [small, large] = await Promise.all([history(Shop.drafted()), history(largeShop())]);
  expect([small[0], large]).toEqual([9, [0, small[1]]]);
});

test("leaves hooks and signing to `git commit`", async () => {
  const shop = await largeShop();
  shop.write({
    "../hooks/pre-commit": `#!/bin/sh\ngrep -q formatted ${SOURCE} || echo '// formatted' >> ${SOURCE}
git config commit.gpgSign true; git config gpg.program sign`,
    "../bin/sign": `#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED ' >&2; echo signed`,
  });
  shop.git("config", "core.hooksPath", "../hooks");
  await shop.maestro("approve");
  expect(await shop.wait()).toMatchObject(FINISHED);
  expect([
    shop.git("show", `HEAD:${SOURCE}`),
    shop.git("cat-file", "commit", "HEAD"),
    shop.git("status", "--porcelain"),
  ]).toEqual([`${BUILT}// formatted`, expect.stringContaining("\ngpgsig signed"), ""]);
});

test("a commit that cannot be made leaves nothing staged", async () => {
  const shop = await largeShop();
  shop.sh("git config --global --remove-section user; git config user.useConfigOnly true");
  await shop.maestro("approve");
  expect((await shop.wait()).warnings).toEqual([expect.stringMatching(/identity/)]);
  expect(shop.git("diff", "--cached", "--name-only")).toBe("");
});

test.each([
  ["writes a file each time is told from", "echo new > README.md", "proven"],
  ["does so only once takes down", "rm -f README.md", "inconclusive"],
])("a probe that %s those that share its look", async (_, alteration, others) => {
  const words = ["one", "two", "three"];
  const acceptanceCriteria = words.map((word, index) => ({
    id: `AC${index + 1}`,
    probe: `${word === "two" ? alteration : "true"}; grep -q ${word} words.txt`,
    breakage: edit(word, "", "words.txt"),
  }));
  const write = { ...WORK, "words.txt": words.join("\n") };
  const shop = await largeShop({
    spec: `# Words\n\n${words.map((word, index) => `## AC${index + 1}: Has ${word}\n\nText.\n`).join("\n")}`,
    config: { maxAttempts: 1 },
    script: {
      builder: building(
        {},
        { write, handoff: { status: "done", summary: "Words.", acceptanceCriteria } },
      ),
    },
  });
  await shop.maestro("approve");
  const { phase, criteria } = await shop.wait();
  expect([phase, criteria.map(({ verdict }) => verdict)]).toEqual([
    "escalation-decision",
    [others, "inconclusive", others],
  ]);
  expect(shop.git("show", "HEAD:README.md")).toBe("# Shop");
});
