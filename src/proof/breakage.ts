import { lstatSync, realpathSync, type Stats } from "node:fs";
import { dirname, isAbsolute, join, normalize } from "node:path";
import picomatch from "picomatch";
import type { Edit } from "../../machines/handoff.js";
import { Refusal } from "../../machines/refusal.js";
import { readBytes } from "../store/files.js";
import type { Checkout } from "../workspace/checkout.js";

/** One file before and under a breakage. Null stands for no file. */
export interface PlannedFile {
  path: string;
  original: Buffer | null;
  broken: Buffer | null;
  mode: number;
  /** Folders that a new file needs, deepest first. */
  newFolders: string[];
}

export const testMatcher = (globs: string[]): ((path: string) => boolean) => {
  const matches = picomatch(globs, { dot: true });
  return (path) => matches(path);
};

/** Works out what a breakage would do, and touches nothing. Throws a `Refusal` where it may not run. */
export async function planBreakage(
  checkout: Checkout,
  testFiles: string[],
  criterion: string,
  edits: Edit[],
): Promise<PlannedFile[]> {
  const files = new Map<string, PlannedFile>();
  const isTest = testMatcher(testFiles);
  for (const edit of edits) {
    const path = normalize(edit.file);
    const file = files.get(path) ?? readProductFile(checkout, criterion, path);
    if (isTest(path)) {
      throw new Refusal(
        "BREAKAGE_IN_TEST",
        `${criterion}: the breakage touches ${path}, which is a test.`,
        "Break the product code that the test exercises.",
      );
    }
    files.set(path, { ...file, broken: edited(file.broken, edit, `${criterion}: ${path}`) });
  }
  const [ignored] = await checkout.ignored([...files.keys()]);
  if (ignored)
    throw outsideProduct(criterion, ignored, "is ignored by Git, or belongs to another repository");

  const changed = [...files.values()].filter(
    ({ original, broken }) => !sameBytes(original, broken),
  );
  if (changed.length === 0)
    throw doesNotApply(`${criterion}: the breakage changes nothing.`, "Make it a real fault.");
  return changed;
}

export const sameBytes = (a: Buffer | null, b: Buffer | null): boolean =>
  a && b ? a.equals(b) : a === b;

function readProductFile({ root, rules }: Checkout, criterion: string, path: string): PlannedFile {
  if (isAbsolute(path) || path.split("/")[0] === ".." || /[\0\n]|\/$/.test(path)) {
    throw outsideProduct(criterion, path, "is not the path of a file from the project root");
  }
  if (!rules.admits(path))
    throw outsideProduct(criterion, path, "is a record, a config or a cache");

  const newFolders: string[] = [];
  let nearest = path;
  let stats: Stats | undefined;
  while (!(stats = statOf(join(root, nearest)))) {
    if (nearest !== path) newFolders.push(nearest);
    nearest = dirname(nearest);
  }
  if (stats.isSymbolicLink() || realpathSync.native(join(root, nearest)) !== join(root, nearest)) {
    throw outsideProduct(criterion, path, "is reached through a symlink");
  }
  if (nearest === path ? !stats.isFile() : !stats.isDirectory())
    throw outsideProduct(criterion, path, "is not a file");

  const original = readBytes(join(root, path));
  return {
    path,
    original,
    broken: original,
    mode: original ? stats.mode & 0o7777 : 0o644,
    newFolders,
  };
}

function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** Works on bytes, so that the rest of the file stays as it is in any encoding. */
function edited(
  bytes: Buffer | null,
  { find, replace = "", content }: Edit,
  where: string,
): Buffer | null {
  if (content !== undefined) return Buffer.from(content);
  if (!bytes)
    throw doesNotApply(`${where} does not exist.`, "Give the path from the project root.");
  if (find === undefined) return null;

  // Agents read and write `\n`, whatever the file has.
  const fit = (text: string) =>
    Buffer.from(bytes.includes(find) ? text : text.replace(/\r?\n/g, "\r\n"));
  const needle = fit(find);
  const at = bytes.indexOf(needle);
  if (at < 0)
    throw doesNotApply(
      `${where}: \`find\` matches nothing.`,
      "Copy the text from the file as it is now, with its white space.",
    );
  if (bytes.includes(needle, at + 1)) {
    throw doesNotApply(
      `${where}: \`find\` matches more than once.`,
      "Include more of the text around it, so that it matches exactly once.",
    );
  }
  return Buffer.concat([bytes.subarray(0, at), fit(replace), bytes.subarray(at + needle.length)]);
}

const doesNotApply = (message: string, hint: string) =>
  new Refusal("BREAKAGE_DOES_NOT_APPLY", message, hint);

const outsideProduct = (criterion: string, path: string, why: string) =>
  new Refusal(
    "BREAKAGE_OUTSIDE_PRODUCT",
    `${criterion}: the breakage touches ${path}, which ${why}.`,
    "Break a tracked or unignored source file of this project, by its own relative path.",
  );
