import { statSync, utimesSync } from "node:fs";

// Build and bytecode caches trust file times. Python compares whole seconds and the size, so `==`
// to `!=` and back within a second would run the wrong version; make and cargo rebuild only for a
// source that is newer than their output. So each version of a file gets a whole second of its
// own, later than anything built so far. That takes no waiting: the time may lie just ahead.

const lastSecond = new Map<string, number>();

export const modifiedAt = (path: string): number =>
  (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Number.NaN) / 1000;

/** Gives a file that was just written a time that no cache has seen. */
export function stampAsNew(path: string, formerTime: number): void {
  const second =
    Math.floor(Math.max(Date.now() / 1000, formerTime || 0, lastSecond.get(path) ?? 0)) + 1;
  lastSecond.set(path, second);
  utimesSync(path, new Date(), second);
}

/** Makes sure that an agent's edit does not share its second with a version from an earlier proof. */
export function stampIfSeen(path: string): void {
  if (modifiedAt(path) < (lastSecond.get(path) ?? 0) + 1) stampAsNew(path, 0);
}

/** Brings a time back from the future, where build tools would warn of it. */
export function stampAsNow(path: string): void {
  const now = Date.now() / 1000;
  if (modifiedAt(path) > now) utimesSync(path, now, now);
}
