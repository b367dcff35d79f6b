import defer * as modules from "node:module";
import { fileURLToPath } from "node:url";
import manifest from "../../package.json" with { type: "json" };

export const version = manifest.version;

/** A path in the installed package. It is resolved from a bundle, and those all lie in `dist/`. */
export const packagePath = (path: string): string =>
  fileURLToPath(new URL(`../${path}`, import.meta.url));

/** `import()` for a module that is not known when the package is bundled. */
export const importUrl = <Module>(url: string): Promise<Module> =>
  modules.createRequire(import.meta.url)(packagePath("bin/import.cjs"))(url);
