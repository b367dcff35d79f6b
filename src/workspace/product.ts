import { CONFIG_FILES } from "../config/project.js";

export const CACHE_FOLDERS = [
  ".git",
  "node_modules",
  "__pycache__",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".hypothesis",
  ".tox",
  ".venv",
  ".gradle",
  ".cache",
  ".turbo",
  ".next",
  ".nyc_output",
  ".parcel-cache",
];
const cacheFolders = new Set(CACHE_FOLDERS);

/** Caches, and what an editor keeps beside an open file. */
const CACHE_FILE =
  /(^|\/)(\.DS_Store|\.eslintcache|\.coverage|\.#[^/]*|\.[^/]+\.sw[a-p])$|(\.pyc|\.tsbuildinfo|~)$/;

/** Tells product files from the rest by path. What Git ignores is the checkout's to say. */
export class ProductRules {
  /** The spec directory and the config files. */
  readonly records: string[];
  readonly #byproducts: () => string[];

  constructor(specDirectory: string, byproducts: () => string[]) {
    this.records = [specDirectory, ...Object.values(CONFIG_FILES)];
    this.#byproducts = byproducts;
  }

  admits(path: string): boolean {
    return (
      !this.records.some((record) => path === record || path.startsWith(`${record}/`)) &&
      !path.split("/").some((name) => cacheFolders.has(name.toLowerCase())) &&
      !CACHE_FILE.test(path)
    );
  }

  /** The product among files that Git does not track. */
  select(paths: string[]): string[] {
    const byproducts = new Set(this.#byproducts());
    return paths.filter((path) => this.admits(path) && !byproducts.has(path));
  }
}
