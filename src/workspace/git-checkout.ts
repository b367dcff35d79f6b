import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Change } from "../../machines/events.js";
import type { Project } from "../config/project.js";
import { isSettled, statKey, type Checkout, type Snapshot } from "./checkout.js";
import { nulSeparated, splitNul, type Entry, type Git } from "./git.js";
import { graft, storeFiles, type Edits } from "./graft.js";
import type { ProductRules } from "./product.js";
import { WriteWatch } from "./write-watch.js";

/** The next run, if one follows, takes the watch over. */
const LINGER_MS = 2000;

/** Snapshots are Git trees, made from HEAD and what differs from it. The index is only ever read. */
export class GitCheckout implements Checkout {
  readonly root: string;
  readonly rules: ProductRules;
  readonly git: Git;
  #latest: Snapshot | undefined;
  /** How the uncommitted files of the latest snapshot looked, if that says enough about them. */
  #key: string | undefined;
  #watch: WriteWatch | undefined;
  #hangingUp: NodeJS.Timeout | undefined;

  constructor({ root }: Project, rules: ProductRules, git: Git) {
    this.root = root;
    this.rules = rules;
    this.git = git;
  }

  async snapshot(): Promise<Snapshot> {
    const moment = await this.#watch?.now();
    const { head, changed, untracked, removed, known } = await this.git.status([""]);
    const tracked = changed.filter((path) => this.rules.admits(path));
    const uncommitted = [...new Set([...tracked, ...this.rules.select(untracked)])];
    const stats = uncommitted.map((path) => statKey(join(this.root, path)));
    const key = JSON.stringify([uncommitted, stats, removed]);
    const isSettledNow = stats.every(isSettled);
    // A file that was untracked on purpose, and is now ignored, is no longer product.
    const gone = new Set(removed.filter((path) => !untracked.includes(path)));
    const present = uncommitted.filter((path) => !gone.has(path));
    const latest = this.#latest;
    const isSame = latest && this.#key === key && (await this.#holdSameProduct(latest.head, head));
    const tree = isSame
      ? latest.tree
      : await this.#productTree(head, [
          ...(await storeFiles(this.git, present, known)),
          ...withoutAll(uncommitted.filter((path) => gone.has(path))),
        ]);
    this.#key = isSettledNow ? key : undefined;
    this.#latest = { tree, head, uncommitted };
    this.#watch?.forget(moment ?? 0);
    await this.#watch?.cover(tree, () => this.#foldersOf(tree));
    return this.#latest;
  }

  async latest(): Promise<Snapshot> {
    return this.#latest ?? this.snapshot();
  }

  listen(): () => void {
    clearTimeout(this.#hangingUp);
    if (this.git.isLarge)
      this.#watch ??= new WriteWatch(this.root, (path) => this.rules.admits(path));
    const hangUp = () => {
      this.#watch?.close();
      this.#watch = undefined;
    };
    return () => void (this.#hangingUp = setTimeout(hangUp, LINGER_MS).unref());
  }

  async heard(): Promise<string[] | null> {
    return (await this.#watch?.heard()) ?? null;
  }

  async overlook(paths: string[]): Promise<void> {
    const watch = this.#watch;
    watch?.forget(await watch.now(), paths);
  }

  /** The product as the snapshot's commit holds it. */
  async committedTree({ tree, head, uncommitted }: Snapshot): Promise<string> {
    return uncommitted.length === 0 ? tree : this.#productTree(head, []);
  }

  /** The latest commit that changed the product. */
  async productCommit(): Promise<string | null> {
    const records = this.git.fromTop(this.rules.records).map((path) => `:(exclude,literal)${path}`);
    const project = `:(literal)${this.git.repository.prefix || "."}`;
    return (
      (await this.git.run(["rev-list", "-1", "HEAD", "--", project, ...records])).trim() || null
    );
  }

  async changes(from: string, to: string): Promise<Change[]> {
    if (from === to) return [];
    const fields = await this.#diffTrees("--no-renames", from, to);
    const changes: Change[] = [];
    for (let index = 0; index < fields.length; index += 2) {
      const [before = null, after = null] = (fields[index] ?? "")
        .split(" ")
        .slice(2, 4)
        .map((id) => (/^0+$/.test(id) ? null : id));
      changes.push({ path: fields[index + 1] ?? "", before, after });
    }
    return changes.filter(({ path }) => this.rules.admits(path));
  }

  async savePatch(from: string, to: string, file: string): Promise<void> {
    await this.git.run(["diff-tree", "-p", "--binary", `--output=${file}`, from, to]);
  }

  /** The product files that commits since `head` have changed, leaving out those with this trailer. */
  async committedSince(head: string, trailer: string): Promise<string[]> {
    const log = [
      "log",
      "-m",
      "-z",
      "--name-only",
      "--no-renames",
      "--format=",
      `--relative=${this.git.repository.prefix}`,
    ];
    const paths = await this.git.run([
      ...log,
      "--invert-grep",
      `--grep=^${trailer}: `,
      "--end-of-options",
      `${head}..HEAD`,
    ]);
    return splitNul(paths)
      .map((path) => path.replace(/^\n/, ""))
      .filter((path) => path && this.rules.admits(path));
  }

  /** Undoes these changes in the working tree, from the snapshot that they were made to. */
  async revert(changes: Change[], earlier: string): Promise<void> {
    for (const { path, before } of changes)
      if (!before) rmSync(join(this.root, path), { force: true });
    const paths = this.git.fromTop(changes.filter(({ before }) => before).map(({ path }) => path));
    if (paths.length === 0) return;
    await this.git.withIndex(async (index) => {
      await this.git.run(["read-tree", `--prefix=${this.git.repository.prefix}`, earlier], {
        index,
      });
      await this.git.run(["checkout-index", "--force", "-z", "--stdin"], {
        index,
        input: nulSeparated(paths),
      });
    });
  }

  content(id: string): Promise<string | null> {
    return this.git.run(["cat-file", "blob", "--end-of-options", id]).catch(() => null);
  }

  ignored(paths: string[]): Promise<string[]> {
    return this.git.ignored(paths);
  }

  async filesNamed(name: string): Promise<string[]> {
    const { prefix } = this.git.repository;
    // With the option Git says so when there is none, which spares simple-git its sleep.
    const args = ["ls-files", "-z", "--error-unmatch", "--", `:(glob)**/${name}`];
    const tracked = splitNul(await this.git.run(args, { answers: [1] }))
      .filter((path) => path.startsWith(prefix))
      .map((path) => path.slice(prefix.length));
    return [...new Set([...tracked, ...(await this.latest()).uncommitted])]
      .filter(
        (path) =>
          basename(path) === name && this.rules.admits(path) && existsSync(join(this.root, path)),
      )
      .toSorted();
  }

  /** Most commits between two snapshots hold only records. */
  async #holdSameProduct(a: string | null, b: string | null): Promise<boolean> {
    if (!a || !b || a === b) return a === b;
    const records = this.git.fromTop(this.rules.records);
    const changed = await this.#diffTrees("--name-only", a, b).catch(() => ["?"]);
    return changed.every((path) => records.some((record) => path.startsWith(`${record}/`)));
  }

  async #foldersOf(tree: string): Promise<string[]> {
    return splitNul(await this.git.run(["ls-tree", "-r", "-d", "-z", "--name-only", tree]));
  }

  /** With an empty index, since Git would read the owner's for nothing. */
  #diffTrees(...args: string[]): Promise<string[]> {
    return this.git.withIndex(async (index) =>
      splitNul(await this.git.run(["diff-tree", "-r", "-z", ...args], { index })),
    );
  }

  #productTree(head: string | null, edits: Iterable<[string, Entry | null]>): Promise<string> {
    const product: Edits = new Map([...edits, ...withoutAll(this.rules.records)]);
    return graft(this.git, head, product, this.git.repository.prefix);
  }
}

const withoutAll = (paths: string[]) => paths.map((path): [string, null] => [path, null]);
