import * as fc from "fast-check";
import { expect, test } from "vitest";
import { prepareStateDir } from "../../src/config/project.js";
import { openProduct } from "../../src/proof/product-checkout.js";
import { commitPaths } from "../../src/workspace/commit.js";
import { commitDirectly } from "../../src/workspace/direct-commit.js";
import { Sandbox } from "../support/sandbox.js";

const names = ["a", "a/b", "a/b/c", 'say "hi"\\', "two\nlines", "größe .txt", ":(top)*", "-n"];

/** Shell commands about the path in $1. Each clears its own way. */
const CLEAR =
  'for up in a a/b; do case "$1" in $up/*) [ -d $up -a ! -L $up ] || rm -f $up;; esac; done';
const replaced = (make) => `${CLEAR}; rm -rf -- "$1"; mkdir -p -- "$(dirname -- "$1")"; ${make}`;
const moves = [
  replaced('echo "$1" > "$1"'),
  replaced('printf "dos\\r\\n" > "$1"'),
  replaced('echo run > "$1"; chmod +x -- "$1"'),
  replaced('ln -s -- elsewhere "$1"'),
  replaced("true"),
  '[ ! -f "$1" ] || printf "more\\r\\n" >> "$1"',
  "git add --all .",
];

function productOf({ project, env }) {
  prepareStateDir(project);
  return openProduct(project, ".specs", env);
}

test.each([
  [".", "true"],
  ["packages/my app", "git config core.fileMode false; git config core.autocrlf input"],
])(
  "a snapshot of %s is the tree that Git makes of the product, and that is committed",
  async (folder, setting) => {
    const top = new Sandbox();
    top.write({ [`${folder}/.specs/one/spec.md`]: "", [`${folder}/maestro.config.ts`]: "" });
    const sandbox = top.at(folder);
    sandbox.sh(`${setting}; git commit -q --allow-empty -m start`);
    const checkout = await productOf(sandbox);
    const gitsTree = `export GIT_INDEX_FILE="$SANDBOX/index"; git read-tree HEAD
git add --all .; git rm -qrf --cached .specs maestro.config.ts
git write-tree --prefix="$(git rev-parse --show-prefix)" || git hash-object -t tree /dev/null`;

    const commits = [commitPaths, commitDirectly, null, null, null, null];
    const steps = fc.tuple(...[moves, names, commits].map((each) => fc.constantFrom(...each)));
    for (const [move, name, commit] of await fc.sample(steps, {
      seed: 9,
      numRuns: 50,
    })) {
      expect((await sandbox.exec(["sh", "-ec", move, "sh", name])).code).toBe(0);
      const { tree, uncommitted } = await checkout.snapshot();
      expect(tree, `${move} ${name}`).toBe(sandbox.sh(gitsTree));
      if (!commit) continue;
      await commit(checkout.git, uncommitted, { message: "work\n", hooks: true });
      expect(await checkout.snapshot(), `${commit.name} ${uncommitted.join()}`).toMatchObject({
        tree,
        uncommitted: [],
      });
    }
  },
);

test.each([
  ["core.ignoreCase", "git config core.ignoreCase true", "docs/b", "b"],
  [
    "a sparse checkout that lacks .gitattributes",
    "git sparse-checkout set --no-cone /docs/ /Docs/",
    "docs/b.up",
    "B",
  ],
])("with %s a change is committed as Git would", async (_, setting, path, stored) => {
  const sandbox = new Sandbox();
  sandbox.write({ ".gitattributes": "*.up filter=upper", "Docs/a": "", [path]: "" });
  sandbox.commit();
  sandbox.sh(`git config filter.upper.clean 'tr a-z A-Z'; ${setting}; printf b > ${path}`);
  const { git } = await productOf(sandbox);
  expect(await commitDirectly(git, [path], { message: "work\n", hooks: false })).toBe(true);
  expect([sandbox.git("show", `HEAD:${path}`), sandbox.git("status", "--porcelain")]).toEqual([
    stored,
    "",
  ]);
});
