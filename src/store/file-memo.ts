import { statSync } from "node:fs";
import { signatureFrom } from "./files.js";

/** Some file systems keep times to two seconds, so a younger file could change and look the same. */
const SETTLED_MS = 2500;

/** Remembers what was made of a file, for as long as it stays as it is. */
export class FileMemo<Value> {
  readonly #known = new Map<string, { key: string; value: Value | null }>();

  /** Null where there is no file. `about` stands for whatever else the value depends on. */
  get(path: string, make: () => Value | null, about = ""): Value | null {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return null;
    const key = `${signatureFrom(stats)} ${about}`;
    const known = this.#known.get(path);
    if (known?.key === key) return known.value;

    const isSettled = Date.now() - stats.ctimeMs > SETTLED_MS;
    const value = make();
    if (isSettled) this.#known.set(path, { key, value });
    return value;
  }
}
