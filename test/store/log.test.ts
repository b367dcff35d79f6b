import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { actorOf, decide } from "../../machines/decide.js";
import { Refusal } from "../../machines/refusal.js";
import { extend, replay, textOf } from "../../src/store/log-format.js";
import { repairedLines } from "../../src/store/repair.js";
import { everyCommand, pathTo } from "../support/history.js";

const record = (history, command) =>
  extend(
    history,
    decide(command, history.state),
    actorOf(command, history.state),
    new Date(history.events.length * 1000),
  );
const historyOf = (commands) => commands.reduce(record, replay(""));
const { lines, state } = historyOf(pathTo["candidate-ready"]);

test("each line holds its place and the hash of the line before", () => {
  const hashes = lines.map((line) => createHash("sha256").update(line).digest("hex"));
  expect(lines.map((line) => JSON.parse(line)).map(({ v, seq, prev }) => [v, seq, prev])).toEqual(
    lines.map((_, index) => [1, index + 1, hashes[index - 1] ?? null]),
  );
});

test("any sequence of commands replays to the state that it led to", async () => {
  const beginnings = fc.constantFrom(...Object.values(pathTo));
  const commands = fc.array(fc.constantFrom(...Object.values(everyCommand)), {
    minLength: 20,
    maxLength: 150,
  });
  await fc.assert(
    fc.property(
      beginnings,
      commands,
      fc.string({ unit: "binary" }),
      (beginning, sequence, text) => {
        let history = historyOf(beginning);
        for (const command of sequence) {
          try {
            history = record(
              history,
              "message" in command ? { ...command, message: text } : command,
            );
          } catch (error) {
            if (!(error instanceof Refusal)) throw error;
          }
        }
        const replays = [false, true].map((wasWhole) =>
          JSON.stringify(replay(textOf(history.lines), { wasWhole })),
        );
        expect(replays).toEqual([JSON.stringify(history), JSON.stringify(history)]);
      },
    ),
    { seed: 2027, numRuns: 150 },
  );
});

test.each([
  ["CRLF line ends", textOf(lines).replaceAll("\n", "\r\n")],
  ["no last line end", textOf(lines).trimEnd()],
  ["blank lines at the end", `${textOf(lines)}\n\n`],
])("a log with %s is whole", (_, text) => {
  expect(replay(text)).toMatchObject({ state, damage: null, torn: null });
});

test("a last line that was cut short anywhere is torn, not damage", () => {
  const last = lines.at(-1);
  for (let length = 1; length < last.length; length++) {
    const replayed = replay(textOf(lines.slice(0, -1)) + last.slice(0, length));
    expect([replayed.lines.length, replayed.damage, replayed.torn]).toEqual([
      lines.length - 1,
      null,
      last.slice(0, length).trimEnd(),
    ]);
  }
});

test.each([
  ["an edit", lines.with(1, lines[1].replace("Tax", "Fax")), 2, "the line was edited"],
  [
    "an edit of the last line",
    lines.with(-1, lines.at(-1).replace('"done"', '"skipped"')),
    lines.length,
    "the line was edited",
  ],
  ["a removed line", lines.toSpliced(2, 1), 3, "event 3 should be here"],
  ["a doubled line", lines.toSpliced(2, 0, lines[1]), 3, "event 3 should be here"],
  ["a stray line", lines.toSpliced(4, 0, "oops"), 5, "not JSON"],
  ["conflict markers", lines.toSpliced(3, 0, "<<<<<<< HEAD"), 4, "conflict markers"],
  ["a later format", lines.with(2, lines[2].replace('"v":1', '"v":2')), 3, "format version 2"],
])("%s stops replay at its line", (_, broken, line, reason) => {
  const { damage, events } = replay(textOf(broken));
  expect(damage).toMatchObject({ line, reason: expect.stringContaining(reason) });
  expect(events).toHaveLength(line - 1);
});

describe("repair", () => {
  const conflict = (ours, theirs) =>
    textOf([
      ...lines.slice(0, 2),
      "<<<<<<< HEAD",
      ...ours,
      "||||||| base",
      "=======",
      ...theirs,
      ">>>>>>> other",
    ]);
  const abandoned = historyOf(pathTo.abandoned).lines;

  test("keeps the valid prefix", () => {
    expect(repairedLines(textOf(lines.with(4, "oops")))).toEqual(lines.slice(0, 4));
  });

  test("keeps the side that extends the other", () => {
    expect(repairedLines(conflict(lines.slice(2, 4), lines.slice(2)))).toEqual(lines);
  });

  test("asks the owner where the sides differ", () => {
    const text = conflict(abandoned.slice(2), lines.slice(2));
    expect(() => repairedLines(text)).toThrow("ours has 3 events and ends abandoned");
    expect([repairedLines(text, "ours"), repairedLines(text, "theirs")]).toEqual([
      abandoned,
      lines,
    ]);
  });

  test("never touches a later format", () => {
    expect(() => repairedLines(textOf(lines.with(2, lines[2].replace('"v":1', '"v":2'))))).toThrow(
      "later Maestro",
    );
  });
});
