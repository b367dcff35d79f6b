import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Role } from "../../../machines/handoff.js";
import { packagePath } from "../../config/installation.js";
import type { Project } from "../../config/project.js";
import { shellWord } from "../../process/shell-word.js";
import { writeAtomically } from "../../store/files.js";

/** The owner's environment, with this installation's `maestro` on the PATH and the run's identity. */
export function agentEnvironment(
  project: Project,
  env: NodeJS.ProcessEnv,
  run: { role: Role; specId: string; token: string },
): NodeJS.ProcessEnv {
  const bin = join(project.stateDir, "bin");
  writeAtomically(
    join(bin, "maestro"),
    `#!/bin/sh\nexec ${shellWord(process.execPath)} ${shellWord(packagePath("bin/maestro.cjs"))} "$@"\n`,
  );
  chmodSync(join(bin, "maestro"), 0o700);
  return {
    ...env,
    PATH: [bin, env.PATH].join(delimiter),
    PWD: project.root,
    MAESTRO_ROLE: run.role,
    MAESTRO_SPEC: run.specId,
    MAESTRO_RUN_TOKEN: run.token,
    MAESTRO_SOCKET: project.socket,
  };
}

/** Probes are agents' code, so they count as inside a run too. No call accepts this token. */
export const probeEnvironment = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  ...env,
  MAESTRO_RUN_TOKEN: "probe",
});
