import type { Proof } from "../../machines/evidence.js";
import type { Phase } from "../../machines/phases.js";
import { proofSources } from "../documents/report-parts.js";
import { describeEvent } from "../documents/story.js";
import type { ProofStep, SpecDetail, StreamMessage } from "../protocol/status.js";
import { paintVerdict, specText } from "./status-text.js";
import { paint } from "./terminal.js";

const STAGES: Record<string, Phase[]> = {
  draft: ["drafting-spec"],
  build: ["ready-for-builder", "builder-running", "escalation-decision"],
  verify: ["ready-for-verifier", "verifier-running", "findings-decision"],
  simplify: ["simplifier-running"],
  ready: ["candidate-ready"],
};
const CELL = 13;
const KEPT_LINES = 200;

/** What `maestro watch` has heard of one spec, and how that is drawn. */
export class WatchView {
  readonly #lines: string[] = [];
  /** The latest step of each proof, by criterion and source. */
  readonly #steps = new Map<string, Pick<ProofStep, "step" | "outcome">>();

  /** Returns the line that tells of the message, if it has one. */
  hear(message: StreamMessage): string | undefined {
    if (message.kind === "status") return undefined;
    if (message.kind === "activity") {
      const { proof, text, run } = message;
      if (proof) this.#steps.set(`${proof.criterion} ${proof.source}`, proof);
      const line = paint.dim(`${run} ${text}`);
      // The table shows the proofs.
      if (!proof) this.#keep(line);
      return line;
    }
    const { event } = message;
    if (
      event.type === "spec-approved"
        ? !event.keep
        : event.type === "run-started" && event.role === "builder"
    )
      this.#steps.clear();
    if ("evidence" in event) event.evidence?.proofs.forEach((proof) => this.#settle(proof));
    return this.#keep(describeEvent(event));
  }

  draw(spec: SpecDetail, rows: number, columns: number): string[] {
    const stages = Object.entries(STAGES).map(([name, phases]) =>
      phases.includes(spec.phase) ? paint.inverse(` ${name} `) : paint.dim(` ${name} `),
    );
    const head = [...specText(spec).split("\n"), "", `  ${stages.join(paint.dim("→"))}`, ""];
    const foot = [
      "",
      ...wrap(
        spec.working ? "Ctrl-C ends this view, and the work goes on." : `Next: ${spec.next}`,
        columns,
      ),
    ];

    // In a low window the criteria that are being proven come first, and the story gives way.
    const room = Math.max(1, rows - head.length - foot.length - 3);
    const active = spec.criteria.findIndex(({ id }) =>
      proofSources.some((source) => this.#isUnderWay(`${id} ${source}`)),
    );
    const first = Math.max(0, active - room + 1);
    const table = spec.criteria
      .slice(first, first + room)
      .map(
        ({ id, title }) =>
          `  ${id.padEnd(6)}${proofSources.map((source) => this.#cell(`${id} ${source}`)).join("")}${title}`,
      );
    const header = paint.dim(
      `${" ".repeat(8)}${proofSources.map((source) => source.padEnd(CELL)).join("")}`,
    );
    const story = room > table.length ? this.#lines.slice(table.length - room) : [];
    return [...head, header, ...table, "", ...story.map((line) => `  ${line}`), ...foot];
  }

  #keep(line: string): string {
    this.#lines.push(line);
    this.#lines.splice(0, this.#lines.length - KEPT_LINES);
    return line;
  }

  #settle({ criterion, source, verdict }: Proof): void {
    this.#steps.set(`${criterion} ${source}`, { step: "verdict", outcome: verdict });
  }

  #isUnderWay(key: string): boolean {
    return (this.#steps.get(key)?.step ?? "verdict") !== "verdict";
  }

  /** Three lamps for the three runs of a probe, until the verdict replaces them. Shapes repeat the colours. */
  #cell(key: string): string {
    const { step, outcome = "" } = this.#steps.get(key) ?? {};
    if (step === "verdict") return paintVerdict(outcome, CELL);
    const [pass, fail, dark] = [paint.green("✓"), paint.red("✗"), paint.dim("·")];
    const lamp = outcome === "passed" ? pass : fail;
    const lamps = {
      none: [dark, dark, dark],
      green: [lamp, dark, dark],
      broken: [pass, lamp, dark],
      restored: [pass, fail, lamp],
    }[step ?? "none"];
    return lamps.join(" ") + " ".repeat(CELL - 5);
  }
}

const wrap = (text: string, columns: number) =>
  text.match(new RegExp(`\\S.{0,${Math.max(columns, 20) - 2}}(?=\\s|$)|\\S+`, "g")) ?? [];
