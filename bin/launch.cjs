// The package has no build or install script, because npm then fails to install it from Git.
// Instead the first command bundles the source into dist/.
const { existsSync, readFileSync, renameSync, statSync, writeFileSync } = require("node:fs");
const { dirname } = require("node:path");
const { Script } = require("node:vm");

if (!process.features.require_module) {
  console.error(`Maestro needs Node 20.19, 22.12 or later, and this is ${process.version}.`);
  process.exit(1);
}

const root = dirname(__dirname);
const timeOf = (path) => statSync(`${root}/${path}`, { throwIfNoEntry: false })?.mtimeMs;

/** `dist/sources` is written last, and lists what the bundles were made from. */
exports.isOutdated = () => {
  const built = timeOf("dist/sources");
  // Only a checkout's source can change under its bundles.
  if (!built || !existsSync(`${root}/.git`)) return !built;
  return readFileSync(`${root}/dist/sources`, "utf8")
    .split("\n")
    .some((path) => !(timeOf(path) <= built));
};

/**
 * Runs a program from its packs. A module starts once, whichever packs hold it. A missing cache is
 * written at the process event `cacheAt`.
 */
exports.run = (program, { command = "", cacheAt = "exit" }) => {
  const meta = {
    get url() {
      return require("node:url").pathToFileURL(`${root}/dist/${program}.js`).href;
    },
  };
  const functions = {};
  const modules = {};
  const load = (name) => {
    if (!name.startsWith("./")) return require(name);
    if (!modules[name]) {
      if (!functions[name])
        Object.assign(functions, readPack(`dist/${name.slice(2)}.pack`, command, cacheAt));
      functions[name]((modules[name] = {}), load, meta);
    }
    return modules[name].exports;
  };
  load(`./${program}.js`);
};

/**
 * Through V8's code cache, which Node 20 does not keep by itself. A cache holds the functions that
 * have been called, so each command has its own.
 */
function readPack(path, command, cacheAt) {
  const filename = `${root}/${path}`;
  const built = timeOf(path);
  if (!built) throw new Error("Maestro was replaced while this command ran. Run it again.");
  const cache = `${filename}.${built}.${process.version}.${/^[a-z]*/.exec(command)[0]}.cache`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });

  const save = () => {
    try {
      writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
      renameSync(`${cache}.${process.pid}`, cache);
    } catch {
      // The package may be another user's. It then only starts more slowly.
    }
  };
  if (!cachedData || script.cachedDataRejected) process.once(cacheAt, save);
  return script.runInThisContext();
}
