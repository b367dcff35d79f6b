import {
  accessSync,
  constants,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { commonJs, deferredImports, packsOf } from "./packs.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

/** The package's own search for its binary takes half as long as Node takes to start. */
const lockBinary = {
  name: "lock-binary",
  setup: (build) =>
    build.onLoad({ filter: /fs-native-extensions\/binding\.js$/ }, () => ({
      contents: `const binary = ["fs-native-extensions/prebuilds", process.platform + "-" + process.arch, "fs-native-extensions.node"];
module.exports = require(binary.join("/"));`,
    })),
};

const common = {
  absWorkingDir: root,
  outdir: dist,
  write: false,
  metafile: true,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // Some packages' CommonJS builds hide their requires from a bundler.
  mainFields: ["module", "main"],
  minifySyntax: true,
  minifyWhitespace: true,
  external: ["esbuild"],
  plugins: [lockBinary, deferredImports({ apart: false })],
  logLevel: "error",
};

/** A command reads only the parts that it imports. */
const command = {
  entryPoints: { cli: "src/cli/main.ts" },
  splitting: true,
  minifyIdentifiers: true,
  external: [
    ...common.external,
    "@agentclientprotocol/*",
    "@modelcontextprotocol/*",
    "diff",
    "globby",
  ],
  plugins: [lockBinary, deferredImports({ apart: true })],
};

/** One file, since it may outlive its installation. It keeps its names, for the stack traces in its log. */
const daemon = {
  ...commonJs,
  entryPoints: { daemon: "src/daemon/main.ts" },
  // Every start reads the whole file, so large libraries that it seldom or never calls stay outside.
  external: [...command.external, "@fastify/*-compiler", "light-my-request"],
};

/** What other programs import, and what starts rarely. */
const modules = {
  entryPoints: {
    guardian: "src/proof/guardian-main.ts",
    index: "src/client/index.ts",
    lsp: "src/lsp/main.ts",
    mcp: "src/mcp/main.ts",
    "pi-owner": "src/pi/owner-extension.ts",
    "pi-role": "src/pi/role-extension.ts",
    "pi-subagent": "src/pi/subagent-extension.ts",
  },
  splitting: true,
  banner: {
    js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);',
  },
};

export async function bundle() {
  try {
    accessSync(root, constants.W_OK);
  } catch (cause) {
    throw new Error(
      `Maestro must write to ${root} once. Run \`maestro --version\` as the user who installed it.`,
      { cause },
    );
  }
  const results = await Promise.all(
    [modules, command, daemon].map((options) => build({ ...common, ...options })),
  );
  const [{ outputFiles }, ...programs] = results;
  const packs = (await Promise.all(programs.map(packsOf))).flat();
  const inputs = results
    .flatMap(({ metafile }) => Object.keys(metafile.inputs))
    .filter((path) => /^(src|machines)\//.test(path));

  // Parts are named by their content and never removed, so a running Pi or command keeps its own.
  mkdirSync(dist, { recursive: true });
  for (const { path, text } of outputFiles) publish(basename(path), text);
  for (const [name, text] of packs) publish(name, text);
  for (const name of readdirSync(dist))
    if (name.endsWith(".cache")) rmSync(join(dist, name), { force: true });
  const recipe = ["package.json", "package-lock.json", "bin/bundle.js", "bin/packs.js"];
  publish("sources", [...new Set([...recipe, ...inputs])].join("\n"));
}

/** Several first commands may be bundling at once. */
function publish(name, contents) {
  writeFileSync(join(dist, `${name}.${process.pid}`), contents);
  renameSync(join(dist, `${name}.${process.pid}`), join(dist, name));
}
