import { chmodSync, existsSync, lstatSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import fnv1a from "@sindresorhus/fnv1a";
import { Refusal } from "../../machines/refusal.js";

export const CONFIG_FILES = { typescript: "maestro.config.ts", json: ".pi/maestro.json" } as const;
export const DEFAULT_SPEC_DIRECTORY = ".specs";

/** macOS allows 103 bytes, Linux 107, and Node 20 cuts a longer path short without a word. */
const SOCKET_PATH_BYTES = 103;

/** One checkout, and where its daemon keeps what does not belong in it. */
export interface Project {
  root: string;
  stateDir: string;
  socket: string;
}

/** The project that `folder` lies in. Finding it writes nothing. */
export const findProject = (folder = process.cwd()): Project =>
  projectAt(findRoot(realpathSync(folder)));

export function projectAt(root: string, env = process.env): Project {
  const home =
    env.MAESTRO_STATE_DIR || join(env.XDG_STATE_HOME || join(homedir(), ".local/state"), "maestro");
  const stateDir = resolve(home, digest(root));
  const beside = join(stateDir, "daemon.sock");
  const fits = Buffer.byteLength(beside) <= SOCKET_PATH_BYTES;
  return {
    root,
    stateDir,
    socket: fits ? beside : `/tmp/maestro-${process.getuid?.()}/${digest(stateDir)}.sock`,
  };
}

/** Not `node:crypto`, which would add a fifth of Node's start-up to every `status`. */
const digest = (path: string) => fnv1a(path, { size: 64 }).toString(16).padStart(16, "0");

function findRoot(start: string): string {
  const marks = [...Object.values(CONFIG_FILES), DEFAULT_SPEC_DIRECTORY, ".git/HEAD"];
  for (let folder = start; ; folder = dirname(folder)) {
    if (marks.some((mark) => existsSync(join(folder, mark)))) return folder;
    // A linked worktree has a file. An empty `.git` folder, as some sandboxes leave, is no root.
    if (statSync(join(folder, ".git"), { throwIfNoEntry: false })?.isFile()) return folder;
    if (folder === dirname(folder)) return start;
  }
}

/** Exists while a proof has files broken. Every command looks for it. */
export const journalPath = ({ stateDir }: Project): string => join(stateDir, "journal.json");

/** Makes the state directory, and keeps everyone else out of it and away from the socket. */
export function prepareStateDir({ stateDir, socket }: Project): void {
  for (const folder of new Set([stateDir, dirname(socket)])) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    refuseForeignFolder(folder);
    chmodSync(folder, 0o700);
  }
}

/** Anyone can make a folder in /tmp, and would then receive the owner's environment. */
export function refuseForeignFolder(folder: string): void {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (!stats || (stats.isDirectory() && stats.uid === process.getuid?.())) return;
  throw new Refusal(
    "DAEMON_UNREACHABLE",
    `${folder} is not a folder of yours.`,
    "Remove it, or set MAESTRO_STATE_DIR to a short path that you own.",
  );
}
