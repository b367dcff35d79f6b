import { isOutdated } from "./launch.cjs";

/** The URL of a module in dist/, which is made first if need be. */
export async function bundled(name) {
  if (isOutdated()) await (await import("./bundle.js")).bundle();
  return new URL(`../dist/${name}`, import.meta.url).href;
}
