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

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

const common = {
  absWorkingDir: root,
  outdir: dist,
  write: false,
  metafile: true,
  bundle: true,
  platform: "node",
  target: "node20.19",
  // Some packages' CommonJS builds hide their requires from a bundler.
  mainFields: ["module", "main"],
  minifySyntax: true,
  minifyWhitespace: true,
  external: ["esbuild", "fs-native-extensions"],
  logLevel: "error",
};

/** What people wait for is one function for `launch.cjs`, whose modules start when first imported. */
const program = {
  format: "cjs",
  // Every start reads the whole file, so large libraries that few calls need stay outside it.
  external: [
    ...common.external,
    "@agentclientprotocol/*",
    "@modelcontextprotocol/*",
    "diff",
    "globby",
  ],
  outExtension: { ".js": ".cjs" },
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "bundleUrl" },
  banner: { js: "(function (require, bundleUrl) {" },
  footer: { js: "})" },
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
  format: "esm",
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
  const builds = [
    // The daemon keeps its names, for the stack traces in its log.
    { ...program, entryPoints: { cli: "src/cli/main.ts" }, minifyIdentifiers: true },
    { ...program, entryPoints: { daemon: "src/daemon/main.ts" } },
    modules,
  ];
  const results = await Promise.all(builds.map((options) => build({ ...common, ...options })));
  const inputs = results
    .flatMap(({ metafile }) => Object.keys(metafile.inputs))
    .filter((path) => /^(src|machines)\//.test(path));

  // Chunks are named by their content and never removed, so a running Pi keeps its own.
  mkdirSync(dist, { recursive: true });
  for (const { path, text } of results.flatMap(({ outputFiles }) => outputFiles))
    publish(basename(path), path.endsWith(".cjs") ? asAscii(text) : text);
  for (const name of readdirSync(dist))
    if (name.endsWith(".cache")) rmSync(join(dist, name), { force: true });
  publish(
    "sources",
    [...new Set(["package.json", "package-lock.json", "bin/bundle.js", ...inputs])].join("\n"),
  );
}

/** esbuild leaves regular expressions as they are, and one wide character doubles the time to read a file. */
const asAscii = (code) =>
  code.replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** Several first commands may be bundling at once. */
function publish(name, contents) {
  writeFileSync(join(dist, `${name}.${process.pid}`), contents);
  renameSync(join(dist, `${name}.${process.pid}`), join(dist, name));
}
