// Preloaded through NODE_OPTIONS. In a daemon it names each step that changes the world, lists it in
// $SANDBOX/steps, and kills the process where $SANDBOX/crash.json says: {step, nth, afterMs}.
const childProcess = require("node:child_process");
const fs = require("node:fs");
const { basename } = require("node:path");

if (process.argv[1]?.endsWith("bin/daemon.cjs")) {
  const { SANDBOX } = process.env;
  const order = `${SANDBOX}/crash.json`;
  const crash = fs.existsSync(order) ? JSON.parse(fs.readFileSync(order, "utf8")) : {};
  fs.rmSync(order, { force: true });

  const list = fs.openSync(`${SANDBOX}/steps`, "a");
  let seen = 0;
  const die = () => {
    fs.writeSync(list, "killed\n");
    process.kill(process.pid, "SIGKILL");
  };
  const before = (module, name, describe) => {
    const real = module[name];
    module[name] = (...args) => {
      const step = describe(...args);
      if (step) fs.writeSync(list, `${step}\n`);
      if (step && (crash.step ?? step) === step && ++seen === crash.nth) {
        if (crash.afterMs) setTimeout(die, crash.afterMs);
        else die();
      }
      return real(...args);
    };
  };

  const nameOf = (file) =>
    basename(typeof file === "number" ? fs.readlinkSync(`/proc/self/fd/${file}`) : file)
      .replace(/^\d{8}-[\w-]+/, "SPEC")
      .replace(/^[\da-f]{16}$/, "STATE");
  const onFile =
    (verb, at = 0) =>
    (...args) =>
      !/\.tmp$|\.log$|^index-|\.sock$|\.problems\.txt$/.test(nameOf(args[at])) &&
      `${verb} ${nameOf(args[at])}`;

  before(fs, "writeFileSync", onFile("write"));
  before(fs, "fsyncSync", onFile("sync"));
  before(fs, "renameSync", onFile("publish", 1));
  before(fs, "utimesSync", onFile("stamp"));
  before(fs, "rmSync", onFile("remove"));
  before(childProcess, "spawn", (program, args) =>
    program === "git"
      ? args.includes("commit")
        ? "git commit"
        : args.includes("update-index") && "git stage"
      : `start ${basename(args[0] === "-c" ? "probe" : args[0])}`,
  );
}
