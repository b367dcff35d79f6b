import { readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { applyPatch, structuredPatch } from "diff";
import { Refusal } from "../../../machines/refusal.js";
import { writeAtomically } from "../../store/files.js";
import { outlineOf, readDocument } from "./outline.js";

/**
 * A copy of a document as far as its approval marker. maestro-cli ignores the marker, and starts a
 * task within a millisecond of the last one's end, so only a task that it never sees is safe.
 */
export class Excerpt {
  readonly path: string;
  readonly #original: string;
  #merged: string;

  constructor(original: string) {
    this.path = join(dirname(original), `.${basename(original, ".md")}.${process.pid}.md`);
    this.#original = original;
    [this.#merged] = splitAtGate(readDocument(original));
    writeFileSync(this.path, this.#merged, { flag: "wx" });
  }

  /** Carries the agent's ticks and notes over, beside whatever the owner has changed meanwhile. */
  merge(): void {
    const text = readDocument(this.path).replace(/(?<!\n)$/, "\n");
    // An empty file is one that the agent is saving at this moment.
    if (text === this.#merged || !text.trim()) return;
    const [head, rest] = splitAtGate(readDocument(this.#original));
    const changes = structuredPatch("", "", this.#merged, text, "", "", { context: 0 });
    const merged = head === this.#merged || head === text ? text : applyPatch(head, changes);
    if (merged === false) {
      throw new Refusal(
        "WOULD_OVERWRITE",
        `${this.#original} was edited in the lines that the agent changed too, so the run was stopped. The agent's version is ${this.path}.`,
        "Carry its ticks over, delete it, and run the document again.",
      );
    }
    const lineEnd = readFileSync(this.#original).includes("\r\n") ? "\r\n" : "\n";
    writeAtomically(realpathSync(this.#original), (merged + rest).replaceAll("\n", lineEnd));
    this.#merged = text;
  }

  /** The copy stays if it cannot be merged. */
  close(): void {
    this.merge();
    rmSync(this.path);
  }
}

function splitAtGate(text: string): [head: string, rest: string] {
  const { gate } = outlineOf(text);
  if (!gate) return [text, ""];
  const lines = text.split(/(?<=\n)/);
  return [lines.slice(0, gate.markerLine - 1).join(""), lines.slice(gate.markerLine - 1).join("")];
}
