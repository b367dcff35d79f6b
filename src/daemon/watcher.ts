import { once } from "node:events";
import { basename, join, relative } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { watch, type FSWatcher } from "chokidar";
import { OPERATION_FILES } from "../workspace/repository.js";
import type { Engine } from "./engine.js";

const DEBOUNCE_MS = 4;
const RENEWAL_DELAY_MS = 100;
const SWEEP_MS = 60_000;
const SLICE = 20;

const GIT_SIGNS = new Set(["HEAD", "ORIG_HEAD", "reftable", ...Object.keys(OPERATION_FILES)]);

/**
 * Tells the engine which specs to look at. File events are only hints: they get throttled, and a
 * watcher can go deaf when a checkout replaces its folders. So the engine compares content, the
 * watcher is renewed whenever HEAD moves, and a slow sweep catches the rest.
 */
export class Watcher {
  readonly #engine: Engine;
  readonly #hinted = new Set<string>();
  #watchers: FSWatcher[] = [];
  #unwatched = new Set<string>();
  /** What the watchers were set up for. */
  #setting: string;
  #isTendingSoon = false;
  #renewal: NodeJS.Timeout | undefined;
  #renewed = Promise.resolve();

  constructor(engine: Engine) {
    this.#engine = engine;
    const { ledger } = engine;
    this.#setting = this.#currentSetting();
    ledger.on("recorded", ({ id }) => {
      if (this.#unwatched.has(id)) this.#renewSoon();
    });
    ledger.on("tended", () => {
      if (this.#setting !== this.#currentSetting()) this.#renewSoon();
    });
    setInterval(() => {
      void engine.tend(this.#watchedIds());
      ledger.view.store.summaries.save();
    }, SWEEP_MS);
  }

  /** Begins to watch. Then it looks over the other specs, a few at a time, so that no command has to wait. */
  async start(): Promise<void> {
    await this.#queueRenewal();
    const ids = [...this.#unwatched];
    for (let start = 0; start < ids.length; start += SLICE) {
      await this.#engine.tend(ids.slice(start, start + SLICE));
      await nextTurn();
    }
    this.#engine.ledger.view.store.summaries.save();
  }

  /** Settles which specs are watched. It costs memory by the file, so the dormant ones are not. */
  #choose(): void {
    const { store } = this.#engine.ledger.view;
    // A checkout may have changed any log, and so what the cache must say of it.
    for (const spec of store.all()) spec.forget();
    this.#unwatched = store.dormantIds();
    this.#setting = this.#currentSetting();
  }

  /** Resolves when saves are heard. */
  async #watch(): Promise<void> {
    const { view, logger } = this.#engine.ledger;
    const { root } = view.project;
    const { folder } = view.store;

    // Anchored at the root: a watch on the spec directory itself goes deaf when Git recreates it.
    const isWanted = (path: string) =>
      `${folder}/`.startsWith(`${path}/`) ||
      (path.startsWith(`${folder}/`) &&
        !this.#unwatched.has(this.#idOf(path)) &&
        basename(path) !== "node_modules");
    const hear = (path: string) => {
      if (path !== root && isWanted(path)) this.#hint(path);
    };
    const watchers = [
      watch(root, {
        ignoreInitial: true,
        followSymlinks: false,
        ignored: (path) => !isWanted(path),
      })
        .on("all", (_event, path) => hear(path))
        // `all` drops a second save within 50 ms, and takes 100 ms over a delete.
        .on("raw", (_event, name, details) =>
          hear(join(watchedPathOf(details) ?? root, name ?? "")),
        ),
    ];
    const gitDir = view.now.repository?.gitDir;
    if (gitDir) {
      const onSign = (name: string | null) => {
        if (GIT_SIGNS.has(name ?? "")) this.#onGitMove();
      };
      watchers.push(
        watch(gitDir, { ignoreInitial: true, depth: 0, ignored: (path) => path !== gitDir }).on(
          "raw",
          (_event, name) => onSign(name),
        ),
      );
    }
    this.#watchers = watchers;
    for (const watcher of watchers)
      watcher.on("error", (error) => logger.warn({ err: error }, "the watcher has trouble"));
    await Promise.allSettled(watchers.map((watcher) => once(watcher, "ready")));
  }

  #currentSetting(): string {
    const { store, now } = this.#engine.ledger.view;
    return `${store.folder}\0${now.repository?.gitDir}`;
  }

  #idOf(path: string): string {
    return relative(this.#engine.ledger.view.store.folder, path).split("/")[0] ?? "";
  }

  #watchedIds(): string[] {
    return this.#engine.ledger.view.store.ids().filter((id) => !this.#unwatched.has(id));
  }

  #hint(path: string): void {
    const id = this.#idOf(path);
    this.#tendSoon(id === "" || id === ".." ? this.#watchedIds() : [id]);
  }

  #tendSoon(ids: string[]): void {
    for (const id of ids) this.#hinted.add(id);
    if (this.#isTendingSoon) return;
    this.#isTendingSoon = true;
    setTimeout(() => {
      this.#isTendingSoon = false;
      void this.#engine.tend([...this.#hinted]);
      this.#hinted.clear();
    }, DEBOUNCE_MS);
  }

  #onGitMove(): void {
    // Even with no spec named, the engine checks the branch of its run.
    this.#tendSoon([]);
    this.#renewSoon();
  }

  #renewSoon(): void {
    clearTimeout(this.#renewal);
    this.#renewal = setTimeout(() => void this.#queueRenewal(), RENEWAL_DELAY_MS);
  }

  #queueRenewal(): Promise<void> {
    return (this.#renewed = this.#renewed
      .then(() => this.#renew())
      .catch((error: unknown) =>
        this.#engine.ledger.logger.error({ err: error }, "could not renew the watcher"),
      ));
  }

  /** chokidar shares handles between watchers, so the old ones close first. Tending covers the gap. */
  async #renew(): Promise<void> {
    await Promise.all(this.#watchers.map((watcher) => watcher.close()));
    this.#engine.ledger.view.refresh();
    this.#choose();
    await this.#watch();
    await this.#engine.tend(this.#watchedIds());
  }
}

const watchedPathOf = (details: unknown) =>
  (details as { watchedPath?: string } | undefined)?.watchedPath;
