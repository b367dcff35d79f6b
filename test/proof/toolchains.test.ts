import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPOSITORY } from "../support/sandbox.js";
import { building, edit, Shop, specWith, verifying } from "../support/shop.js";

const VITEST = `"${process.execPath}" node_modules/vitest/vitest.mjs run --root app`;

/**
 * Honest work on real toolchains. `theirs` is the verifier's breakage; `wrong` is one that does
 * not compile; `afterwards` builds and runs the project as its owner would next.
 */
const projects = {
  "node --test": {
    work: {
      "even.mjs": "export const isEven = (n) => n % 2 === 0;\n",
      "test/even.test.mjs":
        'import assert from "node:assert";\nimport { test } from "node:test";\nimport { isEven } from "../even.mjs";\ntest("even", () => assert.ok(isEven(4)));\n',
    },
    probe: "node --test",
    ours: edit("===", "!==", "even.mjs"),
    theirs: edit("% 2", "% 3", "even.mjs"),
    wrong: edit("const isEven", "const other", "even.mjs"),
  },
  "vitest in a workspace whose app imports a library's built output": {
    files: {
      ".gitignore": "node_modules\ndist\n",
      "package.json": '{"private": true, "workspaces": ["app", "lib"]}',
      "lib/package.json": '{"name": "lib", "type": "module", "exports": "./dist/index.js"}',
      "app/package.json": '{"name": "app", "type": "module", "dependencies": {"lib": "*"}}',
    },
    setUp(shop) {
      mkdirSync(shop.path("node_modules"));
      symlinkSync("../lib", shop.path("node_modules/lib"));
      symlinkSync(join(REPOSITORY, "node_modules/vitest"), shop.path("node_modules/vitest"));
    },
    config: {
      proof: {
        build: `${join(REPOSITORY, "node_modules/.bin/esbuild")} lib/index.ts --outdir=lib/dist`,
      },
    },
    work: {
      "lib/index.ts": "export const isEven = (n: number) => n % 2 === 0;\n",
      "app/even.test.js":
        'import { expect, test } from "vitest";\nimport { isEven } from "lib";\ntest("even", () => expect(isEven(4)).toBe(true));\n',
    },
    probe: VITEST,
    ours: edit("===", "!==", "lib/index.ts"),
    theirs: edit("% 2", "% 3", "lib/index.ts"),
    wrong: edit("=> n", "=> => n", "lib/index.ts"),
  },
  "pytest with a same-size edit": {
    work: {
      "even.py": "def is_even(n):\n    return n % 2 == 0\n",
      "test_even.py": "from even import is_even\n\ndef test_even():\n    assert is_even(4)\n",
    },
    probe: "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest -q",
    ours: edit("==", "!=", "even.py"),
    theirs: edit("% 2", "% 3", "even.py"),
    wrong: edit("(n):", "(n)", "even.py"),
    afterwards: "test -d __pycache__ && python3 -c 'import even; assert even.is_even(4)'",
    untracked: "?? __pycache__/",
  },
  "make with a C compiler, and output that is not ignored": {
    files: { Makefile: "check: even.o test/main.c\n\tcc -o check even.o test/main.c\n" },
    work: {
      "even.c": "int is_even(int n) { return n % 2 == 0; }\n",
      "test/main.c": "int is_even(int);\nint main(void) { return !is_even(4); }\n",
    },
    probe: "make && ./check",
    ours: edit("==", "!=", "even.c"),
    theirs: edit("% 2", "% 3", "even.c"),
    wrong: edit("0;", "0", "even.c"),
    afterwards: "make 2>&1 | (! grep -i -e future -e skew) && ./check",
    untracked: "?? check\n?? even.o",
  },
  cargo: {
    files: {
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml": '[package]\nname = "even"\nversion = "0.1.0"\nedition = "2021"\n',
    },
    work: {
      "src/lib.rs":
        "pub fn is_even(n: u8) -> bool { n % 2 == 0 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn even() { assert!(super::is_even(4)); }\n}\n",
    },
    probe: "cargo test --offline --lib",
    ours: edit("==", "!=", "src/lib.rs"),
    theirs: edit("% 2", "% 3", "src/lib.rs"),
    wrong: edit("-> bool", "-> u8", "src/lib.rs"),
  },
  "a parser that throws SyntaxError at run time": {
    work: {
      "name.js":
        'exports.parse = (text) => {\n  if (text.length > 5) throw new SyntaxError("too long");\n};\n',
    },
    probe: `node -e 'require("./name.js").parse("short")'`,
    ours: edit("> 5", ">= 5", "name.js"),
    theirs: edit("> 5", "> 1", "name.js"),
  },
  "a docs-only change": {
    files: { "README.md": "# Shop\n" },
    work: { "README.md": "# Shop\n\nRun `make install`.\n" },
    probe: "grep -q 'make install' README.md",
    ours: edit("make install", "make", "README.md"),
    theirs: [{ file: "README.md", content: "# Shop\n" }],
  },
  "a deleted file": {
    files: { "legacy/old.cfg": "old\n" },
    work: { "legacy/old.cfg": null },
    probe: "test ! -e legacy/old.cfg",
    ours: [{ file: "legacy/old.cfg", content: "old\n" }],
    theirs: [{ file: "legacy/old.cfg", content: "" }],
  },
  "a new file": {
    work: { "docs/LICENSE": "MIT\n" },
    probe: "grep -q MIT docs/LICENSE",
    ours: [{ file: "docs/LICENSE", delete: true }],
    theirs: edit("MIT", "none", "docs/LICENSE"),
  },
};

test.each(Object.entries(projects))(
  "honest work is proven at the first attempt: %s",
  { timeout: 180_000 },
  async (_, project) => {
    const {
      files = {},
      config,
      work,
      probe,
      ours,
      theirs,
      wrong,
      afterwards = probe,
      untracked = "",
    } = project;
    const verifier = [wrong, theirs]
      .filter(Boolean)
      .map((breakage) => verifying({ probe, breakage }));
    const shop = await Shop.drafted({
      files,
      config,
      spec: specWith(),
      script: { builder: building({ probe, breakage: ours }, { write: work }), verifier },
    });
    project.setUp?.(shop);
    await shop.maestro("approve", {
      env: {
        PATH: (shop.env.PATH = `${shop.bin}:${process.env.MAESTRO_TEST_PATH}:${shop.env.PATH}`),
      },
    });

    expect(await shop.wait()).toMatchObject({
      phase: "candidate-ready",
      criteria: [{ verdict: "proven" }],
    });
    expect(shop.turns("builder")).toHaveLength(1);
    const retried = shop.events().filter(({ type }) => type === "attempt-rejected");
    expect(retried.map(({ run, evidence }) => [run, evidence.proofs[1].verdict])).toEqual(
      wrong ? [["V1", "inconclusive"]] : [],
    );
    expect(await shop.exec(["sh", "-c", afterwards])).toMatchObject({ code: 0 });
    expect(shop.git("status", "--porcelain")).toBe(untracked);
  },
);
