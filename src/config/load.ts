import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { BuildFailure, Plugin } from "esbuild";
import { parseJson } from "../../machines/json.js";
import { messageOf, Refusal } from "../../machines/refusal.js";
import { importUrl } from "./installation.js";
import { CONFIG_FILES } from "./project.js";
import { parseConfig, type Config } from "./schema.js";
import { checkedSpecDirectory, findConfigFile, hashInput, type ConfigSource } from "./source.js";

/** Gathers the project's configuration without running any of it. */
export async function readConfigSource(root: string): Promise<ConfigSource> {
  const file = findConfigFile(root);
  if (file === CONFIG_FILES.typescript) return bundle(root, file);
  if (!file) return { file, text: "{}", inputs: {} };
  return {
    file,
    text: new TextDecoder().decode(readFileSync(join(root, file))),
    inputs: { [file]: hashInput(root, file) },
  };
}

/** Runs a configuration. The caller answers for its being trusted. */
export async function evaluateConfig(root: string, { file, text }: ConfigSource): Promise<Config> {
  const value =
    file === CONFIG_FILES.typescript
      ? await defaultExportOf(text).catch((cause: unknown) =>
          Promise.reject(unreadable(`${file}: ${messageOf(cause)}`, cause)),
        )
      : parseJson(text, CONFIG_FILES.json, "INVALID_CONFIG");
  const config = parseConfig(value, file ?? CONFIG_FILES.typescript);
  return { ...config, specDirectory: checkedSpecDirectory(root, config.specDirectory) };
}

async function defaultExportOf(code: string): Promise<unknown> {
  const module = await importUrl<{ default?: unknown }>(
    `data:text/javascript;base64,${Buffer.from(code).toString("base64")}`,
  );
  if (module.default === undefined)
    throw new Error('there is no default export. Write "export default { … }".');
  return module.default;
}

/** Lets a config import `defineConfig` in a project that has no `node_modules`. */
const defineConfigPlugin: Plugin = {
  name: "maestro-daemon",
  setup(build) {
    build.onResolve({ filter: /^maestro-daemon$/ }, ({ path }) => ({ path, namespace: "maestro" }));
    build.onLoad({ filter: /./, namespace: "maestro" }, () => ({
      contents: "export const defineConfig = (config) => config;",
    }));
  },
};

async function bundle(root: string, file: string): Promise<ConfigSource> {
  const { build } = await import("esbuild");
  const path = join(root, file);
  const url = JSON.stringify(pathToFileURL(path).href);
  const [filename, folder] = [JSON.stringify(path), JSON.stringify(dirname(path))];
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [file],
    bundle: true,
    write: false,
    metafile: true,
    format: "esm",
    platform: "node",
    target: "node20",
    logLevel: "silent",
    tsconfigRaw: {},
    plugins: [defineConfigPlugin],
    define: {
      "import.meta.url": url,
      "import.meta.filename": filename,
      __filename: filename,
      "import.meta.dirname": folder,
      __dirname: folder,
    },
    banner: {
      js: `const require = process.getBuiltinModule("node:module").createRequire(${url});`,
    },
  }).catch((cause: BuildFailure) => {
    const problems = cause.errors?.map(
      ({ location, text }) => `${location?.file ?? file}:${location?.line ?? 1}: ${text}`,
    );
    throw unreadable(problems?.join("\n") ?? cause.message, cause);
  });
  const inputs = Object.keys(metafile.inputs).filter((input) => !input.startsWith("maestro:"));
  return {
    file,
    text: outputFiles[0]?.text ?? "",
    inputs: Object.fromEntries(inputs.map((input) => [input, hashInput(root, input)])),
  };
}

const unreadable = (message: string, cause: unknown) =>
  new Refusal("INVALID_CONFIG", message, "Mend the file, then run `maestro trust`.", { cause });
