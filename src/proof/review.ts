import { join, normalize } from "node:path";
import type { Change } from "../../machines/events.js";
import type { Proof } from "../../machines/evidence.js";
import { certainFinding, type UnnumberedFinding } from "../../machines/shortfalls.js";
import { readBytes } from "../store/files.js";
import type { Checkout } from "../workspace/checkout.js";
import { testMatcher } from "./breakage.js";

/** Ways to switch a test off. Focusing one test switches off the others. */
const SKIPS = [
  /\b(?:it|test|describe|suite|context|t)(?:\.\w+)*\.(?:skip|skipIf|todo|only|fixme|failing|fails)\b|\bthis\.skip\(/,
  /(?<![.\w])(?:xit|xtest|xdescribe|xcontext|fit|fdescribe)[( ]\s*["'`]|[{,]\s*(?:skip|todo|only)\s*:\s*(?!\s|false|\d)/,
  /\bpytest\.(?:mark\.)?(?:skip|xfail|importorskip)|@(?:unittest\.)?(?:skip|expectedFailure)|\.skipTest\(/,
  /#\[ignore\b|\b[tb]\.Skip(?:f|Now)?\(|@(?:Disabled|Ignore)\b|\[Ignore\b|\(Skip\s*=|GTEST_SKIP|\bDISABLED_\w|markTestSkipped|XCTSkip/,
  /^[ \t]*(?:skip|pending)(?:[ \t]+["']|\(|$)/,
];
const SKIP = new RegExp(SKIPS.map(({ source }) => source).join("|"), "gm");

/** Rust keeps its tests in the source file, from this line on. */
const INLINE_TESTS = /^[ \t]*(?:#\[cfg\(test\)\]|if \(import\.meta\.vitest\))/m;

const isRunnerSetting = testMatcher([
  "**/{vitest,jest,playwright,cypress,karma,ava}.{config,workspace,conf,setup}.*",
  "**/{.mocharc*,.rspec,pytest.ini,tox.ini,conftest.py,phpunit.xml*,nextest.toml}",
]);

/** Files that hold runner settings among other things, and the lines that are those. */
const isManifest = testMatcher(["**/{package.json,pyproject.toml,setup.cfg,Makefile,Cargo.toml}"]);
const testLines = (text: string) =>
  text
    .split("\n")
    .filter((line) => /test|addopts|mocha|jest/i.test(line))
    .map((line) => line.trim().replace(/,$/, ""))
    .join("\n");

export interface TestReview {
  findings: UnnumberedFinding[];
  remarks: string[];
}

/** What a spec's changes did to the tests that were there before it. */
export async function reviewTests(
  checkout: Checkout,
  testFiles: string[],
  changes: Change[],
): Promise<TestReview> {
  const review: TestReview = { findings: [], remarks: [] };
  const isTest = testMatcher(testFiles);
  const report = (path: string, summary: string, observation: string) => {
    review.findings.push(certainFinding(summary, [{ source: path, observation }]));
    review.remarks.push(`${summary}.`);
  };

  for (const { path, before, after } of changes) {
    if (isRunnerSetting(path)) review.remarks.push(`Test-runner settings changed in ${path}.`);
    const mayHoldTests = isTest(path) || path.endsWith(".rs");
    if (!before || !(mayHoldTests || isManifest(path))) continue;

    const [old, now] = [(await checkout.content(before)) ?? "", textOf(checkout, path)];
    if (isManifest(path) && testLines(old) !== testLines(now))
      review.remarks.push(`Test-runner settings changed in ${path}.`);
    if (!isTest(path) && !INLINE_TESTS.test(old)) continue;

    const [skipsBefore, skipsNow] = [old.match(SKIP) ?? [], now.match(SKIP) ?? []];
    if (!after)
      report(
        path,
        `The existing test file ${path} was deleted`,
        "It was there before this spec, and is gone.",
      );
    else if (skipsNow.length > skipsBefore.length) {
      report(
        path,
        `A skip was added to the existing test file ${path}`,
        `It had ${skipsBefore.length} such markers, and now has ${skipsNow.length}: ${[...new Set(skipsNow)].join(", ")}`,
      );
    } else if (isTest(path) || inlineTestsOf(old) !== inlineTestsOf(now))
      review.remarks.push(`Existing tests were changed in ${path}.`);
  }
  return review;
}

/** Points out doubtful proofs without giving away their probes or breakages. */
export function reviewProofs(checkout: Checkout, proofs: Proof[]): string[] {
  const remarks: string[] = [];
  const sharers = new Map<string, Proof[]>();
  for (const proof of proofs) {
    const { criterion, source, breakage } = proof;
    if (source === "cross" || breakage.length === 0) continue;
    const key = JSON.stringify([source, breakage]);
    sharers.set(key, [...(sharers.get(key) ?? []), proof]);

    if (
      breakage.some(
        ({ file, find }) => find && inlineTestsOf(textOf(checkout, file)).includes(find),
      )
    ) {
      remarks.push(`The ${source}'s breakage for ${criterion} is inside inline test code.`);
    }
    if (breakage.some(({ file }) => isRunnerSetting(normalize(file)))) {
      remarks.push(`The ${source}'s breakage for ${criterion} is in test-runner settings.`);
    }
  }
  for (const [first, ...others] of sharers.values()) {
    if (!first || others.length === 0) continue;
    remarks.push(
      `The ${first.source} used one breakage for ${[first, ...others].map(({ criterion }) => criterion).join(", ")}.`,
    );
  }
  return remarks;
}

/** Whether a change touches a test, inline ones and runner settings included. */
export async function touchesTests(
  checkout: Checkout,
  testFiles: string[],
  { path, before }: Change,
): Promise<boolean> {
  if (testMatcher(testFiles)(path) || isRunnerSetting(path)) return true;
  const [old, now] = [(before && (await checkout.content(before))) ?? "", textOf(checkout, path)];
  return isManifest(path)
    ? testLines(old) !== testLines(now)
    : inlineTestsOf(old) !== inlineTestsOf(now);
}

const textOf = ({ root }: Checkout, path: string) => readBytes(join(root, path))?.toString() ?? "";

function inlineTestsOf(text: string): string {
  const start = text.search(INLINE_TESTS);
  return start < 0 ? "" : text.slice(start).replaceAll("\r", "");
}
