import { closeSync, openSync } from "node:fs";
import { tryLock, unlock } from "fs-native-extensions";

/**
 * An exclusive lock that the kernel holds for an open file. It cannot go stale: it ends when the
 * last process with that descriptor does, however it dies.
 */
export interface Lock {
  fd: number;
  release(): void;
}

export function acquireLock(path: string): Lock | null {
  const fd = openSync(path, "a", 0o600);
  const release = () => {
    unlock(fd);
    closeSync(fd);
  };
  if (tryLock(fd)) return { fd, release };
  closeSync(fd);
  return null;
}
