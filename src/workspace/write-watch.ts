import { existsSync, readFileSync, watch, type FSWatcher } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";

/** Only Linux has this file, and only there is a write's event queued before the write returns. */
const WATCH_LIMIT = "/proc/sys/fs/inotify/max_user_watches";

/**
 * Hears writes in many folders, to spare a look at files that nothing has touched. It is deaf to a
 * few, such as those through a memory map, so its silence is never the last word.
 */
export class WriteWatch {
  readonly #root: string;
  readonly #matters: (path: string) => boolean;
  readonly #watchers = new Map<string, FSWatcher>();
  /** When each path was last written, by the count of all events. */
  readonly #writes = new Map<string, number>();
  #events = 0;
  /** What the folders were listed for, while every one of them is watched. */
  #covered: string | undefined;

  constructor(root: string, matters: (path: string) => boolean) {
    this.#root = root;
    this.#matters = matters;
  }

  /** Watches the root and the folders of this tree, unless they would crowd out other programs' watches. */
  async cover(tree: string, listFolders: () => Promise<string[]>): Promise<void> {
    if (this.#covered === tree || !existsSync(WATCH_LIMIT)) return;
    const folders = [".", ...(await listFolders())];
    if (folders.length > Number(readFileSync(WATCH_LIMIT, "utf8")) / 4) return this.close();
    try {
      for (const folder of folders) if (!this.#watchers.has(folder)) this.#add(folder);
      this.#covered = tree;
    } catch {
      this.close();
    }
  }

  /** A moment for `forget`. Every write so far has been heard by then. */
  async now(): Promise<number> {
    // The first turn may end before the event loop has polled again.
    await nextTurn();
    await nextTurn();
    return this.#events;
  }

  /** Forgets the writes up to a moment: all of them, or those to some paths. */
  forget(moment: number, paths: Iterable<string> = this.#writes.keys()): void {
    for (const path of paths)
      if ((this.#writes.get(path) ?? 0) <= moment) this.#writes.delete(path);
  }

  /** Null where some folder is not watched. */
  async heard(): Promise<string[] | null> {
    await this.now();
    return this.#covered === undefined ? null : [...this.#writes.keys()];
  }

  close(): void {
    this.#drop(() => true);
  }

  #add(folder: string): void {
    const path = join(this.#root, folder);
    // A sparse checkout lacks some.
    if (!existsSync(path)) return;
    const watcher = watch(path, { persistent: false }, (_, name) =>
      this.#hear(join(folder, name ?? "")),
    );
    this.#watchers.set(
      folder,
      watcher.on("error", () => this.close()),
    );
  }

  #hear(path: string): void {
    if (this.#matters(path)) this.#writes.set(path, ++this.#events);
    // A watch does not follow a folder that is replaced.
    if (this.#watchers.has(path)) this.#drop((folder) => `${folder}/`.startsWith(`${path}/`));
  }

  #drop(isMeant: (folder: string) => boolean): void {
    this.#covered = undefined;
    for (const [folder, watcher] of this.#watchers) {
      if (!isMeant(folder)) continue;
      watcher.close();
      this.#watchers.delete(folder);
    }
  }
}
