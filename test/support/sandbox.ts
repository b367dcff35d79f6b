import { execFileSync, spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { Client } from "../../src/client/client.js";
import { projectAt } from "../../src/config/project.js";

export const REPOSITORY = resolve(import.meta.dirname, "../..");

/** The Node that Maestro runs on here. It may be older than the one that runs the tests. */
export const NODE = process.env.MAESTRO_TEST_NODE ?? process.execPath;

/**
 * A project folder with its own home, state directory and environment. It ends every process
 * that was started from it, and removes itself, when the test finishes.
 */
export class Sandbox {
  constructor({ folder = "project", git = true, env = {}, finished = onTestFinished } = {}) {
    this.base = realpathSync(mkdtempSync(join(tmpdir(), "maestro-test-")));
    this.root = join(this.base, folder);
    this.bin = join(this.base, "bin");
    this.env = {
      PATH: `${this.bin}:/usr/local/bin:/usr/bin:/bin`,
      HOME: join(this.base, "home"),
      TMPDIR: join(this.base, "tmp"),
      MAESTRO_STATE_DIR: join(this.base, "state"),
      GIT_CONFIG_NOSYSTEM: "1",
      LANG: "C.UTF-8",
      SANDBOX: this.base,
      ...env,
    };
    for (const path of [this.root, this.bin, this.env.HOME, this.env.TMPDIR])
      mkdirSync(path, { recursive: true });
    symlinkSync(NODE, join(this.bin, "node"));
    symlinkSync(join(REPOSITORY, "bin/maestro.cjs"), join(this.bin, "maestro"));
    writeFileSync(
      join(this.env.HOME, ".gitconfig"),
      "[user]\nname = Owner\nemail = owner@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n",
    );
    if (git) this.git("init", "--quiet");
    finished(() => this.dispose());
  }

  /** The same sandbox, working in another folder. */
  at(folder) {
    return Object.assign(Object.create(this), { root: resolve(this.root, folder) });
  }

  get project() {
    return projectAt(this.root, this.env);
  }

  get client() {
    return new Client(this.project.socket);
  }

  path(file) {
    return resolve(this.root, file);
  }

  read(file) {
    return readFileSync(this.path(file), "utf8");
  }

  exists(file) {
    return existsSync(this.path(file));
  }

  /** Null deletes a file, and one that starts with `#!` is executable. */
  write(files) {
    for (const [file, content] of Object.entries(files)) {
      rmSync(this.path(file), { force: true, recursive: content === null });
      if (content === null) continue;
      mkdirSync(dirname(this.path(file)), { recursive: true });
      writeFileSync(this.path(file), content, {
        mode: String(content).startsWith("#!") ? 0o755 : 0o644,
      });
    }
  }

  /** Saves a changed file in place. */
  edit(file, change) {
    writeFileSync(this.path(file), change(this.read(file)));
  }

  sh(script) {
    return execFileSync("sh", ["-ec", script], {
      cwd: this.root,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trimEnd();
  }

  git(...args) {
    return execFileSync("git", args, {
      cwd: this.root,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trimEnd();
  }

  commit(message = "work") {
    this.git("add", "--all");
    this.git("commit", "--quiet", "--allow-empty", "--message", message);
  }

  /** Resolves with the exit code and the output, whatever they are. */
  exec(argv, { input = "", env = {} } = {}) {
    const child = spawn(argv[0], argv.slice(1), { cwd: this.root, env: { ...this.env, ...env } });
    child.stdin.on("error", () => {}).end(input);
    const text = async (stream) => Buffer.concat(await stream.toArray()).toString();
    const exit = new Promise((done, fail) => child.on("exit", done).on("error", fail));
    const outcome = Promise.all([exit, text(child.stdout), text(child.stderr)]).then(
      ([code, stdout, stderr]) => ({ code, stdout, stderr }),
    );
    return Object.assign(outcome, { pid: child.pid });
  }

  /** The built command. A last argument that is an object holds the options of `exec`. */
  cli(...args) {
    const options = typeof args.at(-1) === "object" ? args.pop() : {};
    return this.exec(["maestro", ...args], options);
  }

  /** The JSON of a command that must succeed. */
  async maestro(command, ...args) {
    const { code, stdout, stderr } = await this.cli(command, "--json", ...args);
    if (code !== 0)
      throw new Error(`maestro ${command} exited ${code}: ${stdout}${stderr}\n${this.daemonLog()}`);
    return JSON.parse(stdout);
  }

  /** The error of a command that must be refused, with its exit code. */
  async refusal(command, ...args) {
    const { code, stdout } = await this.cli(command, "--json", ...args);
    const { error } = JSON.parse(stdout);
    if (!error) throw new Error(`maestro ${command} was not refused: ${stdout}`);
    return { ...error, exit: code };
  }

  daemonLog() {
    const path = join(this.project.stateDir, "daemon.log");
    return existsSync(path) ? readFileSync(path, "utf8").slice(-4000) : "";
  }

  /** The names and contents of what Maestro has saved aside. */
  saved() {
    const folder = join(this.project.stateDir, "saved");
    return (existsSync(folder) ? readdirSync(folder) : []).map((name) => ({
      name,
      text: readFileSync(join(folder, name), "utf8"),
    }));
  }

  /** The live processes that were started from this sandbox, found by its mark in their environment. */
  processes() {
    const read = (pid, file) => {
      try {
        return readFileSync(`/proc/${pid}/${file}`, "utf8");
      } catch {
        return "";
      }
    };
    return readdirSync("/proc")
      .filter((pid) => Number(pid) && read(pid, "environ").includes(`SANDBOX=${this.base}\0`))
      .map((pid) => ({
        pid: Number(pid),
        command: read(pid, "cmdline").replaceAll("\0", " ").trim(),
        isKilled: /^ShdPnd:\s+\w*[13579bdf]\w\w$/m.test(read(pid, "status")),
      }));
  }

  /** All of those but the daemon, the esbuild service that it may keep, and any with a SIGKILL pending. */
  strays() {
    return this.processes().filter(
      ({ command, isKilled }) => !isKilled && !/bin\/daemon\.cjs|esbuild --service/.test(command),
    );
  }

  kill(pid, signal = "SIGKILL") {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended by itself.
    }
  }

  dispose() {
    for (let left = this.processes(); left.length > 0; left = this.processes())
      for (const { pid } of left) this.kill(pid);
    rmSync(this.base, { recursive: true, force: true, maxRetries: 5 });
  }
}
