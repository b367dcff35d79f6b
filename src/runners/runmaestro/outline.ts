import { Refusal } from "../../../machines/refusal.js";
import { readText } from "../../store/files.js";

const DOCUMENT_BYTES = 8 * 1024 * 1024;

const BOX = /^\s*[-*+]\s*\[\s*(?:([xX✓✔])\s*)?\]\s*\S/;
const APPROVAL = /<!--\s*maestro:hitl\b([^]{0,4000}?)(?:-->|$)/i;
const APPROVAL_START = /<!--\s*maestro:hitl\b/i;
const HALT = /<!--\s*maestro:halt\s*(?::(.{0,4000}?))?-->/i;

/** An open task under an approval marker. Lines count from 1. */
export interface Gate {
  markerLine: number;
  line: number;
  reason: string;
  artifact?: string;
  /** How many open tasks come before it. */
  openBefore: number;
}

/** What RunMaestro sees in a document. Like RunMaestro, it takes no notice of fences. */
export interface Outline {
  open: number;
  ticked: number;
  /** The first one. */
  gate?: Gate;
  halt?: { line: number; reason: string };
}

export function outlineOf(text: string): Outline {
  const outline: Outline = { open: 0, ticked: 0 };
  const lines = text.split("\n");
  let markerIndex: number | undefined;
  lines.forEach((line, index) => {
    const halt = !outline.halt && HALT.exec(line);
    if (halt) outline.halt = { line: index + 1, reason: halt[1]?.trim() || "No reason is given." };
    if (APPROVAL_START.test(line)) markerIndex ??= index;
    const box = BOX.exec(line);
    if (!box) return;

    if (!box[1] && markerIndex !== undefined) {
      outline.gate ??= {
        markerLine: markerIndex + 1,
        line: index + 1,
        openBefore: outline.open,
        ...approvalIn(lines.slice(markerIndex, index + 1).join("\n")),
      };
    }
    outline[box[1] ? "ticked" : "open"]++;
    markerIndex = undefined;
  });
  return outline;
}

function approvalIn(text: string): Pick<Gate, "reason" | "artifact"> {
  const attributes = APPROVAL.exec(text)?.[1] ?? "";
  const valueOf = (name: string) =>
    new RegExp(`\\b${name}\\s*=\\s*"([^"]+)"`).exec(attributes)?.[1];
  return { reason: valueOf("reason") ?? "No reason is given.", artifact: valueOf("artifact") };
}

export const readDocumentIfAny = (path: string): string | null =>
  readText(path, path, DOCUMENT_BYTES);

export function readDocument(path: string): string {
  const text = readDocumentIfAny(path);
  if (text !== null) return text;
  throw new Refusal(
    "NOT_FOUND",
    `There is no document ${path}.`,
    "Give the path of a Markdown file, or of a folder of them. `maestro runmaestro plan` writes some.",
  );
}
