// A pack is what `launch.cjs` reads for one import: a script with that module and all that it needs,
// each as a function. V8 can cache a script's code, and Node's module loader is not started for it.
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { transform } from "esbuild";

export const commonJs = {
  format: "cjs",
  platform: "node",
  supported: { "dynamic-import": false },
  define: { "import.meta": "importMeta" },
};

const DEFERRED = /^import defer \* as (\w+) from (".+");$/gm;

/** Only an `import()` makes esbuild set a module apart. In the pack this one becomes a `require`. */
const IMPORT_AT_ONCE = "importAtOnce(import";

/** `import defer` starts a module when it is first used, which esbuild cannot bundle yet. */
export const deferredImports = ({ apart }) => ({
  name: "deferred-imports",
  setup(build) {
    const module = apart ? `${IMPORT_AT_ONCE}($2))` : "require($2)";
    const lazy = `const $1 = new Proxy({}, { get: (_, name) => ${module}[name] });`;
    build.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      loader: "ts",
      contents: (await readFile(path, "utf8")).replace(DEFERRED, lazy),
    }));
  },
});

/** The name and text of each pack of one program. */
export async function packsOf({ outputFiles, metafile }) {
  const outputs = new Map(
    Object.entries(metafile.outputs).map(([path, output]) => [basename(path), output]),
  );
  const functions = new Map(
    await Promise.all(
      outputFiles.map(async ({ path, text }) => [basename(path), await asFunction(text)]),
    ),
  );
  const needsOf = (name) => {
    const names = new Set([name]);
    for (const each of names)
      for (const { path, kind, external } of outputs.get(each).imports)
        if (kind === "import-statement" && !external) names.add(basename(path));
    return names;
  };
  const entries = [...outputs.keys()].filter((name) => outputs.get(name).entryPoint);
  const main = entries.find((name) => outputs.get(name).entryPoint.endsWith("/main.ts"));
  const loaded = needsOf(main);
  return entries.map((entry) => {
    const names = [...needsOf(entry)].filter(
      (name) => entry === main || name === entry || !loaded.has(name),
    );
    const members = names.map((name) => `"./${name}":${functions.get(name)}`);
    return [`${entry}.pack`, asAscii(`({${members.join(",\n")}})`)];
  });
}

async function asFunction(module) {
  const { code } = await transform(module.replaceAll(IMPORT_AT_ONCE, "(require"), {
    ...commonJs,
    minifySyntax: true,
    minifyWhitespace: true,
  });
  return `function(module,require,importMeta){"use strict";${code}}`;
}

/** esbuild leaves regular expressions as they are, and one wide character doubles the time to read a file. */
const asAscii = (code) =>
  code.replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
