import { expect, test } from "vitest";
import { openGit } from "../../src/workspace/open-checkout.js";
import { BUILT, edit, FILES, Shop, SOURCE } from "../support/shop.js";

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

/** The verdicts of three criteria, whose probes begin with these commands. */
async function verdictsAfter(beginnings, prepare = "true") {
  const acceptanceCriteria = beginnings.map((command, index) => ({
    id: `AC${index + 1}`,
    probe: `${command}; grep -q word${index} words.txt`,
    breakage: edit(`word${index}`, "", "words.txt"),
  }));
  const handoff = { status: "done", summary: "Words.", acceptanceCriteria };
  const shop = await largeShop({
    spec: `# Words\n\n${acceptanceCriteria.map(({ id }) => `## ${id}: Has its word\n\nText.\n`).join("\n")}`,
    config: { maxAttempts: 1 },
    script: { builder: { write: { "words.txt": "word0 word1 word2", "new/file": "" }, handoff } },
  });
  shop.sh(prepare);
  await shop.maestro("approve");
  const { phase, criteria } = await shop.wait();
  expect(phase).toBe("escalation-decision");
  return criteria.map(({ verdict }) => verdict);
}

const [PROVEN, DOUBTED] = ["proven", "inconclusive"];

test.each([
  ["deletes a file", ["true", "rm -f README.md", "touch src/total.js"], [PROVEN, DOUBTED, PROVEN]],
  [
    "writes in the builder's new folder",
    ["true", "echo x > new/file", "true"],
    [PROVEN, DOUBTED, PROVEN],
  ],
  [
    "changes the file that it breaks",
    ["true", "echo >> words.txt", "true"],
    [PROVEN, DOUBTED, PROVEN],
  ],
  [
    "undoes another's change",
    ["echo x > README.md", "echo '# Shop' > README.md", "true"],
    [DOUBTED, DOUBTED, PROVEN],
  ],
  [
    "writes in a folder that another has replaced",
    ["cp -r src copy; rm -r src; mv copy src", `echo x > ${SOURCE}`, "true"],
    [PROVEN, DOUBTED, PROVEN],
  ],
])("a probe that %s is told from the others", async (_, beginnings, verdicts) => {
  expect(await verdictsAfter(beginnings)).toEqual(verdicts);
});

test.each(["true", "echo > byproduct"])(
  "a write that cannot be heard, followed by `%s`, puts every probe in doubt",
  async (next) => {
    const throughLink = ["true", 'echo x > "$SANDBOX/link"', next];
    expect(await verdictsAfter(throughLink, 'ln README.md "$SANDBOX/link"')).toEqual([
      DOUBTED,
      DOUBTED,
      DOUBTED,
    ]);
  },
);

/** Runs `script` once, ahead of the first Git command of Maestro's that matches. */
function interpose(shop, pattern, script) {
  shop.write({
    "../bin/git": `#!/bin/sh\nPATH=\${PATH#*:}
case "$*" in ${pattern}) mkdir "$SANDBOX/interposed" 2>/dev/null && ${script};; esac\nexec git "$@"`,
  });
}

test("an edit between two runs holds the spec", async () => {
  const shop = await largeShop();
  interpose(shop, "*update-ref*'verification completed'*", `echo broken > ${SOURCE}`);
  await shop.maestro("approve");
  expect((await shop.wait()).hold).toMatchObject({ code: "dirty-tree" });
});

test("a reset in the middle of a commit does not leave the index behind", async () => {
  const shop = await largeShop();
  interpose(shop, "*update-ref*'simplification completed'*", "git reset -q");
  await shop.maestro("approve");
  expect(await shop.wait()).toMatchObject(FINISHED);
  expect([shop.exists("../interposed"), shop.git("status", "--porcelain")]).toEqual([true, ""]);
});
