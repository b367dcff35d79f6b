import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Project } from "../config/project.js";

/** Lays out the verifier's own tests for the length of one proof, outside the checkout. */
export async function withProbeFiles<Result>(
  { stateDir }: Project,
  files: Record<string, string>,
  use: (env: NodeJS.ProcessEnv) => Promise<Result>,
): Promise<Result> {
  if (Object.keys(files).length === 0) return use({});
  const folder = join(stateDir, "probe");
  try {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text, { mode: 0o700 });
    }
    return await use({ MAESTRO_PROBE_DIR: folder });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
