import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import * as z from "zod";
import { fieldProblems } from "../../machines/field-problems.js";
import { Refusal } from "../../machines/refusal.js";
import type { Client } from "../client/client.js";
import { connect } from "../client/connect.js";
import { document } from "../documents/markdown.js";
import { printable } from "../documents/text.js";
import { briefing, headline } from "./briefing.js";
import { askOwner, type Question } from "./dialog.js";
import type { Libraries } from "./libraries.js";
import type { Mode } from "./mode.js";
import { readSituation, type Situation } from "./situation.js";
import { failTool, parametersOf } from "./tool-contract.js";
import { ensureTrust } from "./trust.js";

export const specId = z
  .string()
  .optional()
  .describe("The spec's id, or a unique part of it. Leave it out where only one spec fits.");

export interface ToolCall {
  mode: Mode;
  ctx: ExtensionContext;
  client: Client;
  /** Aborts on Escape, and when the mode ends. */
  signal: AbortSignal;
}

/** Every tool ends by telling how its spec stands. */
export interface Outcome {
  /** Null where there is no spec to tell of. */
  id: string | null;
  /** One sentence on what the call did, for the owner and the model alike. */
  summary?: string;
  /** For the model alone. */
  appendix?: string;
}

export interface OwnerTool<Input extends z.ZodType = z.ZodType> {
  name: string;
  label: string;
  description: string;
  input: Input;
  /** It needs no trust. */
  readOnly?: boolean;
  run(input: z.output<Input>, call: ToolCall): Promise<Outcome>;
}

/** Lets `run` take its type from `input`. */
export const ownerTool = <Input extends z.ZodType>(tool: OwnerTool<Input>): OwnerTool => tool;

export function asPiTool(
  tool: OwnerTool,
  { tui }: Libraries,
  currentMode: () => Mode | undefined,
): ToolDefinition {
  const { name, label, description } = tool;
  return {
    name,
    label,
    description,
    parameters: parametersOf(tool.input),
    defaultActive: false,
    exposure: "model-only",
    executionMode: "sequential",
    execute: (_call, input, signal, _onUpdate, ctx) =>
      execute(tool, input, currentMode(), ctx, signal).catch(failTool),
    renderCall: (_input, theme) =>
      new tui.Text(theme.fg("toolTitle", theme.bold(`Maestro: ${label}`)), 0, 0),
    renderResult({ content, details }, { expanded }, theme) {
      const whole = content.map((part) => (part.type === "text" ? part.text : "")).join("");
      const text = !expanded && typeof details === "string" ? details : whole;
      return new tui.Text(theme.fg("toolOutput", printable(text).trim()), 0, 0);
    },
  };
}

async function execute(
  tool: OwnerTool,
  given: unknown,
  mode: Mode | undefined,
  ctx: ExtensionContext,
  escape: AbortSignal | undefined,
) {
  if (!mode)
    throw new Refusal("USAGE", "Maestro mode is off.", "The owner switches it on with /maestro.");
  const input = tool.input.safeParse(given);
  if (!input.success)
    throw new Refusal("USAGE", fieldProblems(input.error).join("\n"), "Mend it, and call again.");

  const signal = AbortSignal.any([mode.signal, ...(escape ? [escape] : [])]);
  if (!tool.readOnly) await ensureTrust(ctx, mode.libraries, mode.project, signal);
  const client = await connect({ cwd: mode.project.root });
  const { id, summary, appendix } = await tool.run(input.data, { mode, ctx, client, signal });

  // Nobody reads the result of an aborted call, so what has happened since is still news.
  const situation = id === null || signal.aborted ? undefined : await readSituation(client, id);
  const text = document(summary, situation && (await briefing(client, situation)), appendix);
  if (situation && !signal.aborted) mode.news.note(situation);
  return {
    content: [{ type: "text" as const, text }],
    details: [summary, situation && headline(situation.spec)].filter(Boolean).join("\n"),
  };
}

/**
 * Asks the person, and does `record` on a yes. The question is about the spec as it was read, so it
 * is withdrawn if the spec moves first: by then the same ids may name other questions.
 */
export async function onOwnersWord(
  { mode, ctx, client, signal }: ToolCall,
  { spec: { id }, events }: Situation,
  question: Question,
  record: () => Promise<string>,
): Promise<Outcome> {
  const moved = new AbortController();
  const onEvent = (specId: string, { seq }: { seq: number }) => {
    if (specId === id && seq > events.length) moved.abort();
  };
  mode.follower.on("event", onEvent);
  const isYes = await askOwner(
    ctx,
    mode.libraries,
    question,
    AbortSignal.any([signal, moved.signal]),
  ).finally(() => mode.follower.off("event", onEvent));

  const now = await client.call("log", { id });
  if (now.events.at(-1)?.sum !== events.at(-1)?.sum)
    return { id, summary: "The spec moved on outside this dialog, which recorded nothing." };
  if (isYes) return { id, summary: await record() };
  if (signal.aborted) return { id, summary: "The dialog closed unanswered, and recorded nothing." };
  return {
    id,
    summary: "The owner declined, and nothing was recorded.",
    appendix: "Before anything else, ask what they would like to change.",
  };
}
