// The package has no build or install script, because npm then fails to install it from Git.
// Instead the first command bundles the source into dist/.

if (!process.getBuiltinModule) {
  console.error(`Maestro needs Node 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}
// An `import` of this module would also load its streams and promises, on every start.
const { existsSync, readdirSync, statSync } = process.getBuiltinModule("node:fs");

const at = (path) => new URL(`../${path}`, import.meta.url);
const timeOf = (path) => statSync(at(path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Only a checkout's source can change under its bundles. */
function isOutdated() {
  const built = timeOf("dist/cli.js");
  if (!built || !existsSync(at(".git"))) return !built;
  const sources = ["machines", "src"].flatMap((folder) =>
    readdirSync(at(folder), { recursive: true }).map((path) => `${folder}/${String(path)}`),
  );
  return ["package.json", "bin/bundle.js", ...sources].some((path) => timeOf(path) > built);
}

/** The URL of a bundle in dist/, which is made first if need be. */
export async function bundled(name) {
  if (isOutdated()) await (await import("./bundle.js")).bundle();
  return at(`dist/${name}`).href;
}
