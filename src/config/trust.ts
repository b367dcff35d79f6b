import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../machines/refusal.js";
import { CONFIG_FILES, DEFAULT_SPEC_DIRECTORY, prepareStateDir, type Project } from "./project.js";
import { checkedSpecDirectory, findConfigFile, hashInput, type ConfigSource } from "./source.js";

/** The settings that read-only commands need. They are known without running the config. */
interface Outline {
  specDirectory: string;
  autoRun: boolean;
}

interface TrustRecord extends Outline {
  source: ConfigSource;
}

export interface Trust extends Outline {
  /** Why nothing may be run, or null where the checkout is trusted as it is. */
  distrust: string | null;
  /** The config as it was last trusted, if ever. */
  source: ConfigSource | null;
}

const recordPath = ({ stateDir }: Project) => join(stateDir, "trust.json");

export function readTrust(project: Project): Trust {
  const { root } = project;
  if (!existsSync(recordPath(project))) {
    const distrust = "This checkout is not trusted yet, so nothing from it is run.";
    return { distrust, source: null, autoRun: true, specDirectory: statedSpecDirectory(root) };
  }
  const record: TrustRecord = JSON.parse(readFileSync(recordPath(project), "utf8"));
  const changed = changedInput(root, record.source);
  return {
    ...record,
    specDirectory: checkedSpecDirectory(root, record.specDirectory),
    distrust: changed ? `${changed} has changed since you trusted this checkout.` : null,
  };
}

export function requireTrust({ distrust, source }: Trust): void {
  if (!distrust) return;
  throw new Refusal(
    "UNTRUSTED",
    distrust,
    source
      ? "Read the change, then run `maestro trust`."
      : "Run `maestro init` in a new project, or read its config and run `maestro trust`.",
  );
}

/** Runs and checks the config as it is now, and trusts it if it is sound. */
export async function grantTrust(project: Project): Promise<ConfigSource> {
  const { evaluateConfig, readConfigSource } = await import("./load.js");
  const source = await readConfigSource(project.root);
  const { specDirectory, autoRun } = await evaluateConfig(project.root, source);
  const record: TrustRecord = { source, specDirectory, autoRun };
  prepareStateDir(project);
  const draft = `${recordPath(project)}.${process.pid}`;
  writeFileSync(draft, JSON.stringify(record), { mode: 0o600 });
  renameSync(draft, recordPath(project));
  return source;
}

function changedInput(root: string, { file, inputs }: ConfigSource): string | undefined {
  const added = Object.values(CONFIG_FILES).find(
    (name) => name !== file && existsSync(join(root, name)),
  );
  return added ?? Object.keys(inputs).find((path) => hashInput(root, path) !== inputs[path]);
}

/** An untrusted config may not run, so its spec directory is read from its text. */
function statedSpecDirectory(root: string): string {
  const file = findConfigFile(root);
  const text = file ? readFileSync(join(root, file), "utf8") : "";
  const stated = /^(?!\s*\/\/).*?\bspecDirectory["']?\s*:\s*["'`]([^"'`\n]+)["'`]/m.exec(text)?.[1];
  return checkedSpecDirectory(root, stated ?? DEFAULT_SPEC_DIRECTORY);
}
