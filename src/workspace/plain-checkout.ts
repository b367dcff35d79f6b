import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { copyFile, lstat, mkdir, readFile, readlink, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { createTwoFilesPatch } from "diff";
import { globby, isGitIgnored } from "globby";
import type { Change } from "../../machines/events.js";
import type { Project } from "../config/project.js";
import { isSettled, statKey, type Checkout, type Snapshot } from "./checkout.js";
import { CACHE_FOLDERS, type ProductRules } from "./product.js";

/** Larger files are hashed, but no copy is kept for patches. */
const KEPT_BYTES = 1024 * 1024;

/** A folder without Git. A snapshot is a list of content hashes, kept in the state directory. */
export class PlainCheckout implements Checkout {
  readonly root: string;
  readonly rules: ProductRules;
  readonly #objects: string;
  #latest: Snapshot | undefined;
  readonly #known = new Map<string, { key: string; id: string }>();

  constructor({ root, stateDir }: Project, rules: ProductRules) {
    this.root = root;
    this.rules = rules;
    this.#objects = join(stateDir, "objects");
  }

  async snapshot(): Promise<Snapshot> {
    await mkdir(this.#objects, { recursive: true });
    const entries: [string, string][] = [];
    for (const path of await this.#list()) entries.push([path, await this.#store(path)]);
    const listing = JSON.stringify(entries);
    const tree = createHash("sha256").update(listing).digest("hex");
    await writeFile(join(this.#objects, tree), listing);
    return (this.#latest = { tree, head: null, uncommitted: [] });
  }

  async latest(): Promise<Snapshot> {
    return this.#latest ?? this.snapshot();
  }

  listen(): () => void {
    return () => {};
  }

  async heard(): Promise<null> {
    return null;
  }

  async overlook(): Promise<void> {}

  async changes(from: string, to: string): Promise<Change[]> {
    if (from === to) return [];
    const [before, after] = await Promise.all([this.#entries(from), this.#entries(to)]);
    return [...new Set([...before.keys(), ...after.keys()])]
      .map((path) => ({ path, before: before.get(path) ?? null, after: after.get(path) ?? null }))
      .filter((change) => change.before !== change.after);
  }

  async savePatch(from: string, to: string, file: string): Promise<void> {
    // As Latin-1, bytes of any encoding come out of the patch as they went in.
    const read = async (id: string | null) => (id && (await this.content(id, "latin1"))) ?? "";
    const parts: Buffer[] = [];
    for (const { path, before, after } of await this.changes(from, to)) {
      const name = Buffer.from(path).toString("latin1");
      const patch = createTwoFilesPatch(
        before ? `a/${name}` : "/dev/null",
        after ? `b/${name}` : "/dev/null",
        await read(before),
        await read(after),
      );
      parts.push(Buffer.from(patch, "latin1"));
    }
    await writeFile(file, parts);
  }

  content(id: string, encoding: BufferEncoding = "utf8"): Promise<string | null> {
    return /^\w+$/.test(id)
      ? readFile(join(this.#objects, id), encoding).catch(() => null)
      : Promise.resolve(null);
  }

  async ignored(paths: string[]): Promise<string[]> {
    return paths.filter(await isGitIgnored({ cwd: this.root }));
  }

  async filesNamed(name: string): Promise<string[]> {
    const entries = await this.#entries((await this.latest()).tree);
    return [...entries.keys()].filter((path) => basename(path) === name);
  }

  async #list(): Promise<string[]> {
    const found = await globby("**", {
      cwd: this.root,
      dot: true,
      gitignore: true,
      onlyFiles: false,
      objectMode: true,
      followSymbolicLinks: false,
      expandDirectories: false,
      ignore: CACHE_FOLDERS.map((folder) => `**/${folder}/**`),
    });
    const files = found.filter(({ dirent }) => dirent.isFile() || dirent.isSymbolicLink());
    return this.rules.select(files.map(({ path }) => path)).toSorted();
  }

  async #store(path: string): Promise<string> {
    const file = join(this.root, path);
    const key = statKey(file);
    const known = this.#known.get(path);
    if (known?.key === key) return known.id;

    const mayReuse = isSettled(key);
    const stats = await lstat(file);
    const hash = createHash("sha256");
    if (stats.isSymbolicLink()) hash.update(await readlink(file));
    else for await (const chunk of createReadStream(file)) hash.update(chunk);
    const id = hash.digest("hex");

    const copy = join(this.#objects, id);
    if (stats.isFile() && stats.size <= KEPT_BYTES && !existsSync(copy)) await copyFile(file, copy);
    if (mayReuse) this.#known.set(path, { key, id });
    return id;
  }

  async #entries(tree: string): Promise<Map<string, string>> {
    const listing = await this.content(tree);
    if (listing === null) throw new Error(`The snapshot ${tree} is not on this machine.`);
    return new Map(JSON.parse(listing));
  }
}
