import type { ExtensionContext, ThemeColor } from "@earendil-works/pi-coding-agent";
import { isFinished } from "../../machines/phases.js";
import { duration, oneLine, someOf, spending } from "../documents/text.js";
import type { SpecStatus } from "../protocol/status.js";
import type { Follower } from "./follower.js";
import type { Libraries } from "./libraries.js";
import type { Progress } from "./progress.js";
import { foremost, standingOf, type Standing } from "./standing.js";

const KEY = "maestro";
const PROOF_LINES = 4;
const CLOCK_MS = 1000;

type Line = [color: ThemeColor, text: string];

const colors: Record<Standing, ThemeColor> = {
  working: "accent",
  held: "error",
  "waiting for you": "warning",
  finished: "success",
};

/** Keeps the status bar and the widget up to date, and clears both when `signal` aborts. */
export function display(
  { ui, mode }: ExtensionContext,
  { tui }: Libraries,
  follower: Follower,
  signal: AbortSignal,
): void {
  const paint = ([color, text]: Line) =>
    mode === "tui" ? ui.theme.fg(color, oneLine(text)) : oneLine(text);

  // Pi would wrap long lines, and the editor would jump with each.
  const clipped = (lines: string[]) => () => ({
    render: (width: number) => [
      "",
      ...lines.map((line) => tui.truncateToWidth(` ${line}`, width, "…")),
    ],
    invalidate() {},
  });

  let shown = { status: "", widget: "" };
  const show = (status: string | undefined, lines: string[]) => {
    const next = { status: status ?? "", widget: lines.join("\n") };
    if (next.status !== shown.status) ui.setStatus(KEY, status);
    if (next.widget !== shown.widget) {
      if (lines.length === 0) ui.setWidget(KEY, undefined);
      else if (mode === "tui") ui.setWidget(KEY, clipped(lines));
      else ui.setWidget(KEY, lines);
    }
    shown = next;
  };

  const draw = () => {
    if (signal.aborted) return show(undefined, []);
    const spec = foremost(follower.specs ?? []);
    show(
      paint(statusLine(follower.specs, spec)),
      spec ? widgetLines(spec, follower.progress).map(paint) : [],
    );
  };
  // The stream does not tell of the time.
  const clock = setInterval(() => {
    if (follower.specs?.some(({ run }) => run)) draw();
  }, CLOCK_MS).unref();
  signal.addEventListener("abort", () => clearInterval(clock));
  follower.on("change", draw);
}

/** A narrow screen cuts the end off, so the title comes last. */
function statusLine(specs: SpecStatus[] | null, spec: SpecStatus | undefined): Line {
  if (!specs) return ["error", "Maestro · the daemon is stopped"];
  if (!spec) return ["muted", "Maestro · no spec yet"];
  const standing = standingOf(spec);
  const others = specs.filter((each) => each !== spec && !isFinished(each.phase)).length;
  const facts = [
    "Maestro",
    standing !== "held" && standing,
    spec.hold && `held: ${spec.hold.code}`,
    spec.phase,
    others > 0 ? `${spec.title} (+${others} open)` : spec.title,
  ];
  return [colors[standing], facts.filter(Boolean).join(" · ")];
}

function widgetLines(spec: SpecStatus, progress: Progress): Line[] {
  const { hold, problems, brokenFiles, warnings } = spec;
  const broken = `Broken on purpose right now, so do not commit: ${someOf(brokenFiles)}`;
  return [
    ...runLines(spec, progress),
    ...inColor("warning", brokenFiles.length > 0 ? [broken] : []),
    ...inColor("error", [...(hold ? [hold.message] : []), ...problems.slice(0, 2)]),
    ...inColor("warning", warnings.slice(0, 2)),
  ];
}

function runLines({ run, working }: SpecStatus, { agent, proofs, usage }: Progress): Line[] {
  if (!run) return [];
  const facts = [
    `${run.name} ${run.role}`,
    run.attempt > 1 && `attempt ${run.attempt}`,
    duration(Math.max(CLOCK_MS, Date.now() - Date.parse(run.startedAt))),
    usage && spending(usage),
    run.agent === "external" && !working ? "waits for an external agent" : (run.model ?? run.agent),
  ];
  return [
    ["accent", facts.filter(Boolean).join(" · ")],
    ...agent.map((text): Line => ["muted", `> ${text}`]),
    ...proofLines([...proofs.values()].map((text) => [colorOfProof(text), text])),
  ];
}

/** Older lines shrink to one, which still names what went wrong. */
function proofLines(lines: Line[]): Line[] {
  if (lines.length <= PROOF_LINES) return lines;
  const earlier = lines.slice(0, 1 - PROOF_LINES);
  const bad = earlier.filter(([color]) => color === "error").map(([, text]) => text);
  const tally = [`${earlier.length} earlier`, ...bad].join(" · ");
  return [[bad.length > 0 ? "error" : "muted", tally], ...lines.slice(earlier.length)];
}

function colorOfProof(text: string): ThemeColor {
  if (text.endsWith(") proven")) return "success";
  return /\) (failed|survived|inconclusive)$|^check .*(?<! passed)$/.test(text) ? "error" : "text";
}

const inColor = (color: ThemeColor, texts: string[]) => texts.map((text): Line => [color, text]);
