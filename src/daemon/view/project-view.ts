import { holdOf, type Hold } from "../../../machines/holds.js";
import { isFinished } from "../../../machines/phases.js";
import { messageOf, Refusal } from "../../../machines/refusal.js";
import { dueRole } from "../../../machines/state.js";
import type { Project } from "../../config/project.js";
import { readTrust, type Trust } from "../../config/trust.js";
import { someOf } from "../../documents/text.js";
import { readJournal, type Journal } from "../../proof/journal-file.js";
import { contractDifference, readContract } from "../../store/contract-files.js";
import { approvalFile, questionsFile, type DecisionFile } from "../../store/decision-files.js";
import { specNotes } from "../../store/notes.js";
import type { SpecLog } from "../../store/spec-log.js";
import { SpecStore } from "../../store/spec-store.js";
import {
  currentBranch,
  findRepository,
  gitOperation,
  type Repository,
} from "../../workspace/repository.js";

interface Surroundings {
  trust: Trust;
  repository: Repository | null;
  branch: string | null;
  gitBusy: string | null;
  journal: Journal | null;
}

/**
 * A project as its files show it. It writes nothing and runs nothing, so the daemon and the
 * read-only commands without a daemon give the same answers.
 */
export class ProjectView {
  readonly project: Project;
  /** Failures that the log could not take, as on a full disk, by spec. A run's lasts until the next `run`. */
  readonly stalls = new Map<string, { message: string; during: "run" | "tending" }>();
  #now: Surroundings;
  #store: SpecStore;

  constructor(project: Project) {
    this.project = project;
    this.#now = look(project);
    this.#store = new SpecStore(project, this.#now.trust.specDirectory);
  }

  /** As of the last `refresh`. */
  get now(): Surroundings {
    return this.#now;
  }

  get store(): SpecStore {
    return this.#store;
  }

  refresh(): this {
    const { specDirectory } = this.#now.trust;
    this.#now = look(this.project);
    if (this.#now.trust.specDirectory !== specDirectory)
      this.#store = new SpecStore(this.project, this.#now.trust.specDirectory);
    return this;
  }

  refuseWhileGitIsBusy(): void {
    const { gitBusy } = this.refresh().now;
    if (gitBusy) throw new Refusal("GIT_BUSY", gitBusy, "Finish or abort it, then try again.");
  }

  holdOf(spec: SpecLog): Hold | null {
    return this.standingOf(spec).hold;
  }

  /** Both follow from the contract on disk, which is read once for them. */
  standingOf(spec: SpecLog): { hold: Hold | null; decision?: DecisionFile } {
    if (spec.summary) return { hold: null };
    const { state, damage } = spec;
    const { trust, gitBusy } = this.#now;
    const contractChange = this.contractChange(spec);
    const decision = decisionOf(spec, contractChange);
    const foreign = this.foreignCause(spec);
    const wouldMove = () => !!state.run || !!dueRole(state) || isSubmitted(decision);
    const hold = holdOf(state, {
      damage: damage?.message ?? null,
      gitBusy,
      contractChange,
      distrust: trust.distrust,
      stall: this.stalls.get(spec.id)?.message ?? null,
      foreign: foreign && wouldMove() ? foreign : null,
      autoRun: trust.autoRun,
    });
    return { hold, decision };
  }

  /** How the contract differs from the approved one, where that stops the spec. */
  contractChange(spec: SpecLog): string | null {
    const { approval, phase } = spec.state;
    if (!approval || phase === "drafting-spec" || isFinished(phase)) return null;
    try {
      const changed = contractDifference(
        approval.contract,
        readContract(spec.folder, spec.nameOf()),
      );
      return changed.length === 0
        ? null
        : `${someOf(changed)} changed after approval ${approval.name}.`;
    } catch (error) {
      return messageOf(error);
    }
  }

  /** Why the log's last move was not this checkout's on this branch, if it was not. */
  foreignCause(spec: SpecLog): string | null {
    const { head } = spec.history;
    const { heads, branch } = specNotes(spec).read();
    if (head === null) return null;
    if (heads && branch !== this.#now.branch)
      return "The branch was switched since this spec last moved.";
    if (heads?.length === 0)
      return "Its run was cut off by a branch switch, or during a Git operation.";
    return heads?.includes(head)
      ? null
      : "Its log arrived through Git, so nothing starts by itself.";
  }

  /** The file that waits for the owner. */
  openDecision(spec: SpecLog): DecisionFile | undefined {
    return spec.summary ? undefined : decisionOf(spec, this.contractChange(spec));
  }
}

/** A changed contract comes before any question. */
function decisionOf(spec: SpecLog, contractChange: string | null): DecisionFile | undefined {
  if (spec.damage) return undefined;
  return spec.state.phase === "drafting-spec" || contractChange
    ? approvalFile(spec)
    : questionsFile(spec);
}

function look(project: Project): Surroundings {
  const repository = findRepository(project.root);
  return {
    trust: readTrust(project),
    repository,
    branch: currentBranch(repository),
    gitBusy: gitOperation(repository),
    journal: readJournal(project),
  };
}

export function isSubmitted(file: DecisionFile | undefined): boolean {
  try {
    return !!file?.read()?.submitted;
  } catch {
    return false; // Its problems file says what is wrong with it.
  }
}
