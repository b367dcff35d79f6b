import { Refusal } from "../../../machines/refusal.js";
import { undecidedResult } from "../../../machines/state.js";
import defer * as briefs from "../../documents/brief.js";
import defer * as pages from "../../documents/report-html.js";
import defer * as reports from "../../documents/report.js";
import type { OutputOf } from "../../protocol/contracts.js";
import defer * as instructions from "../../runners/instructions.js";
import type { SpecLog } from "../../store/spec-log.js";
import type { Fit } from "../../store/spec-store.js";
import type { ProjectView } from "./project-view.js";
import { detailOf, statusOf, withChangesSince, type Presence } from "./status.js";

export const isOpen: Fit = (spec) => spec.isOpen;
export const isRunning: Fit = (spec) => spec.isOpen && spec.state.run !== null;
export const isUndecided: Fit = (spec) => spec.isOpen && !!undecidedResult(spec.state);
export const isCandidate: Fit = ({ phase }) => phase === "candidate-ready";
const isUnderWay: Fit = (spec) => isOpen(spec) && spec.state.phase !== "drafting-spec";

interface About {
  id?: string;
}

/** The read-only operations. The daemon serves them, and the CLI runs them itself without one. */
export class Queries {
  readonly #view: ProjectView;
  readonly #presence: Presence;

  constructor(view: ProjectView, presence: Presence = { pid: null, busyWith: () => undefined }) {
    this.#view = view;
    this.#presence = presence;
  }

  specs({ all }: { all?: unknown }): OutputOf<"specs"> {
    const { pid } = this.#presence;
    const specs = this.#view.store.all();
    const latest = latestOf(specs.filter((spec) => !isOpen(spec)));
    return {
      daemon: { running: pid !== null, pid, socket: this.#view.project.socket },
      specs: specs
        .filter((spec) => all || spec === latest || isOpen(spec) || spec.damage)
        .map((spec) => {
          const status =
            this.#presence.recall?.(spec) ?? statusOf(this.#view, this.#presence, spec);
          return spec === latest ? withChangesSince(spec, status) : status;
        }),
    };
  }

  /** Without an id: the spec that is under way, or else the one that moved last. */
  current({ id }: About): SpecLog {
    const { store } = this.#view;
    const latest = id ? undefined : latestOf(store.all());
    return store.find(id, isUnderWay, (spec) => spec === latest);
  }

  spec(about: About): OutputOf<"spec"> {
    return detailOf(this.#view, this.#presence, this.current(about));
  }

  log({ id }: About): OutputOf<"log"> {
    const spec = this.#view.store.find(id, isOpen);
    return {
      id: spec.id,
      events: spec.events,
      next: statusOf(this.#view, this.#presence, spec).next,
    };
  }

  report({ id, html }: About & { html?: unknown }): OutputOf<"report"> {
    const spec = this.#view.store.find(id, isCandidate, isUnderWay);
    if (spec.damage) throw spec.damage;
    const { next } = statusOf(this.#view, this.#presence, spec);
    if (!spec.state.approval)
      throw new Refusal(
        "WRONG_PHASE",
        `${spec.id} has not been approved, so there is nothing to report.`,
        next,
      );
    return {
      id: spec.id,
      markdown: reports.renderReport(spec.id, spec.state),
      html: html ? pages.renderHtmlReport(spec.id, spec.state, spec.events) : undefined,
      next: isCandidate(spec) ? "Review the branch, and merge it when you are content." : next,
    };
  }

  brief({ id }: About): OutputOf<"brief"> {
    const spec = this.#view.store.find(id, isRunning, isOpen);
    const { run, phase } = spec.state;
    if (!run)
      throw new Refusal(
        "WRONG_PHASE",
        `No run is under way: ${spec.id} is ${phase}.`,
        statusOf(this.#view, this.#presence, spec).next,
      );
    const brief = instructions.fullBrief(
      run.role,
      briefs.renderBrief(spec.state, run, spec.id, spec.nameOf()),
    );
    return { id: spec.id, run: run.name, role: run.role, attempt: run.attempt, brief };
  }
}

const movedAt = (spec: SpecLog) => spec.summary?.movedAt ?? spec.events.at(-1)?.at ?? "";

const latestOf = (specs: SpecLog[]) =>
  specs.reduce<SpecLog | undefined>(
    (latest, spec) => (latest && movedAt(latest) > movedAt(spec) ? latest : spec),
    undefined,
  );
