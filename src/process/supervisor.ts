import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { constants } from "node:os";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { killGroup, newMark, sweep } from "./sweep.js";

/** How long a child may take over its own clean-up, and its pipes over their last bytes. */
const GRACE_MS = 2000;

export interface SpawnOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Ends the child: first politely, then by force. */
  signal?: AbortSignal;
}

export interface Child extends Pick<ChildProcessWithoutNullStreams, "stdin" | "stdout" | "stderr"> {
  /**
   * The exit code as a shell would give it, once all that the child started is dead too. Rejects
   * only when the program could not be started.
   */
  ended: Promise<number>;
}

/** Starts children that leave nothing running behind them. */
export class Supervisor {
  /** Carried by every child, so that another process can end them all if this one dies. */
  readonly mark = newMark();
  /** Hears each child's process group as it starts (positive) and ends (negative). */
  onGroup: (group: number) => void = () => {};

  spawn([program = "", ...args]: string[], { cwd, env, signal }: SpawnOptions): Child {
    signal?.throwIfAborted();
    const own = newMark();
    const child = spawn(program, args, {
      cwd,
      env: { ...env, [this.mark]: "1", [own]: "1" },
      detached: true,
    });
    // A child that never reads its input is judged by what it does, not by the broken pipe.
    child.stdin.on("error", () => {});
    return {
      stdin: child.stdin,
      stdout: child.stdout,
      stderr: child.stderr,
      ended: this.#watch(child, own, signal),
    };
  }

  async #watch(
    child: ChildProcessWithoutNullStreams,
    mark: string,
    signal?: AbortSignal,
  ): Promise<number> {
    // Not `close`: a server that the child left running would hold the pipes open for ever.
    const exit = new Promise<number>((resolve, reject) => {
      child.once("error", reject);
      child.once("exit", (code, name) =>
        resolve(code ?? 128 + (name ? constants.signals[name] : 0)),
      );
    });
    const { pid } = child;
    if (pid === undefined) return exit;

    let force: NodeJS.Timeout | undefined;
    const stop = () => {
      killGroup(pid, "SIGTERM");
      force = setTimeout(() => killGroup(pid), GRACE_MS);
    };
    this.onGroup(pid);
    signal?.addEventListener("abort", stop, { once: true });
    const code = await exit;
    signal?.removeEventListener("abort", stop);
    clearTimeout(force);

    killGroup(pid);
    sweep(mark);
    this.onGroup(-pid);
    const pipes = [child.stdout, child.stderr];
    await Promise.race([
      Promise.allSettled(pipes.map((pipe) => finished(pipe))),
      sleep(GRACE_MS, null, { ref: false }),
    ]);
    for (const pipe of [child.stdin, ...pipes]) pipe.destroy();
    return code;
  }
}
