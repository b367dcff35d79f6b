import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import which from "which";

/** A command on a real terminal. The tmux server is the sandbox's own, and ends with it. */
export function openScreen(sandbox, command, { columns = 80, rows = 24 } = {}) {
  const tmux = (...args) =>
    spawnSync(
      which.sync("tmux", { path: process.env.MAESTRO_TEST_PATH }),
      ["-L", "screen", "-f", "/dev/null", "-u", ...args],
      {
        cwd: sandbox.root,
        env: { ...sandbox.env, TMUX_TMPDIR: join(sandbox.base, "tmp") },
        encoding: "utf8",
      },
    ).stdout;
  tmux("new-session", "-d", "-x", String(columns), "-y", String(rows), command);
  const text = () => tmux("capture-pane", "-p");
  const press = (...keys) => tmux("send-keys", ...keys);
  const shows = (pattern) => expect.poll(text).toMatch(pattern);
  return {
    text,
    press,
    shows,
    async enter(line) {
      press("-l", `${line} `);
      await shows(line);
      press("Enter");
    },
  };
}
