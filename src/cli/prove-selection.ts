import { normalize } from "node:path";
import type { Criterion } from "../../machines/contract.js";
import { Refusal } from "../../machines/refusal.js";
import { criteriaOf } from "../../machines/state.js";
import type { Project } from "../config/project.js";
import { specNotes } from "../store/notes.js";
import type { SpecLog } from "../store/spec-log.js";
import type { SpecStore } from "../store/spec-store.js";
import { GitFailure, splitNul } from "../workspace/git.js";
import { openGit } from "../workspace/open-checkout.js";
import type { Invocation } from "./command.js";

export interface Selection {
  spec: SpecLog;
  criteria: Criterion[];
}

const isApproved = ({ phase }: SpecLog) => phase !== "abandoned" && phase !== "drafting-spec";
const hasProofs = (spec: SpecLog) => isApproved(spec) && !!spec.state.evidence;

const misuse = (message: string) => new Refusal("USAGE", message, "See `maestro prove --help`.");

/** The criteria that one call of `maestro prove` is about. */
export async function selectProofs(call: Invocation, store: SpecStore): Promise<Selection[]> {
  const [index, shards] = shardOf(call.option("shard") ?? "1/1");
  let position = 0;
  return (await selectSpecs(call, store))
    .map((spec) => ({
      spec,
      criteria: criteriaOf(spec.state).filter(() => position++ % shards === index - 1),
    }))
    .filter(({ criteria }) => criteria.length > 0);
}

function shardOf(text: string): [number, number] {
  const [index = 0, shards = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > shards)
    throw misuse(`--shard takes I/N with I from 1 to N, such as 2/4, not "${text}".`);
  return [index, shards];
}

async function selectSpecs(
  { project, args: [id], flag, option }: Invocation,
  store: SpecStore,
): Promise<SpecLog[]> {
  const since = option("since");
  if ([id !== undefined, flag("all"), since !== undefined].filter(Boolean).length > 1)
    throw misuse("Give only one of ID, --all and --since.");

  // The checkout's lock shows a run only while its daemon lives, and an external run can outlast that.
  const running = store
    .all()
    .find((spec) => spec.state.run && specNotes(spec).read().heads?.includes(spec.history.head));
  if (running)
    throw new Refusal(
      "CHECKOUT_BUSY",
      `${running.id} has a run under way in this checkout.`,
      "Wait for it with `maestro wait`, or end it with `maestro pause`.",
    );

  const isMany = flag("all") || since !== undefined;
  const specs = isMany ? store.all() : [store.find(id, hasProofs)];
  const damage = specs.find((spec) => spec.damage)?.damage;
  if (damage) throw damage;
  if (!isMany && !specs.every(hasProofs)) {
    throw new Refusal(
      "WRONG_PHASE",
      `${specs[0]?.id} is ${specs[0]?.state.phase}, and has no proofs to run.`,
      "`maestro status` names its next step.",
    );
  }
  const changed = since === undefined ? undefined : await changedSince(project, since);
  return specs.filter((spec) => isApproved(spec) && (!changed || isAffected(spec, changed)));
}

/** From where the branch left `ref` to the working tree. */
async function changedSince(project: Project, ref: string): Promise<string[]> {
  const git = openGit(project, process.env);
  if (!git) throw misuse("--since needs a Git repository.");
  try {
    const base = (await git.run(["merge-base", "--end-of-options", ref, "HEAD"])).trim();
    const tracked = await git.run([
      "diff",
      "--name-only",
      "--no-renames",
      "-z",
      `--relative=${git.repository.prefix}`,
      base,
      "--",
    ]);
    return [...splitNul(tracked), ...(await git.status([""])).untracked];
  } catch (cause) {
    if (!(cause instanceof GitFailure)) throw cause;
    throw new Refusal(
      "NOT_FOUND",
      `Git knows no history that HEAD shares with "${ref}".`,
      "Check the name. In CI, fetch the whole history.",
      { cause },
    );
  }
}

/** Its own records changed, or a file that it changed, breaks, or names in a probe. */
function isAffected(spec: SpecLog, changed: string[]): boolean {
  const proofs = spec.state.evidence?.proofs ?? [];
  const files = new Set([
    ...spec.state.changes.map(({ path }) => path),
    ...proofs.flatMap(({ breakage }) => breakage.map(({ file }) => normalize(file))),
  ]);
  return changed.some(
    (path) =>
      files.has(path) ||
      path.startsWith(`${spec.nameOf()}/`) ||
      proofs.some(({ probe }) => probe?.includes(path)),
  );
}
