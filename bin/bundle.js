import {
  accessSync,
  constants,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
} from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));

const entryPoints = {
  cli: "src/cli/main.ts",
  daemon: "src/daemon/main.ts",
  guardian: "src/proof/guardian-main.ts",
  index: "src/client/index.ts",
  "pi-owner": "src/pi/owner-extension.ts",
  "pi-role": "src/pi/role-extension.ts",
  "pi-subagent": "src/pi/subagent-extension.ts",
};

/** Importing a builtin reads all its lazy exports: `node:http` alone then doubles Node's start-up. */
const requireBuiltins = {
  name: "require-builtins",
  setup(esbuild) {
    esbuild.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "builtin" } : undefined,
    );
    esbuild.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

export async function bundle() {
  try {
    accessSync(root, constants.W_OK);
  } catch {
    console.error(
      `Maestro must write to ${root} once. Run \`maestro --version\` as the user who installed it.`,
    );
    process.exit(1);
  }
  const draft = mkdtempSync(join(root, "dist."));
  try {
    await build({
      absWorkingDir: root,
      entryPoints,
      outdir: draft,
      bundle: true,
      splitting: true,
      format: "esm",
      platform: "node",
      // Some packages' CommonJS builds hide their requires from a bundler.
      mainFields: ["module", "main"],
      target: "node20.19",
      minifySyntax: true,
      minifyWhitespace: true,
      external: ["esbuild", "fs-native-extensions"],
      plugins: [requireBuiltins],
      banner: {
        js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);',
      },
      logLevel: "error",
    });
    // Chunks are named by their content, so a running daemon keeps its own. `cli.js` goes last,
    // as the sign that the rest is there.
    mkdirSync(join(root, "dist"), { recursive: true });
    const names = readdirSync(draft).toSorted(
      (a, b) => Number(a === "cli.js") - Number(b === "cli.js"),
    );
    for (const name of names) renameSync(join(draft, name), join(root, "dist", name));
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
