import { existsSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Contract } from "../../machines/contract.js";
import { limits, refuseOverLimit } from "../../machines/limits.js";
import { Refusal } from "../../machines/refusal.js";
import { FileMemo } from "./file-memo.js";
import { readBytes, readText, sha256 } from "./files.js";

export const SPEC_FILE = "spec.md";
const DOCUMENTS = [SPEC_FILE, "proposal.md", "design.md"];

/** Dotfiles, editor backups, and what a prototype installs. */
const NOT_CONTRACT = /^\.|^#.*#$|~$|\.(bak|orig|sw[a-p]|tmp)$|^(4913|node_modules|__pycache__)$/;

export const isContractPath = (path: string): boolean =>
  DOCUMENTS.includes(path) ||
  (path.startsWith("prototypes/") && !path.split("/").some((name) => NOT_CONTRACT.test(name)));

const documents = new FileMemo<Contract["files"][number]>();

/** The contract as it is on disk. `name` is how messages call the folder. */
export function readContract(folder: string, name: string): Contract {
  const files: Contract["files"] = [];
  for (const path of DOCUMENTS) {
    const file = join(folder, path);
    const document = documents.get(file, () => {
      const text = readText(file, `${name}/${path}`, limits.documentBytes);
      return text === null ? null : { path, hash: sha256(text), text };
    });
    if (document) files.push(document);
    else if (path === SPEC_FILE)
      throw new Refusal("NOT_FOUND", `${name}/${path} is missing.`, "Put it back.");
  }

  let bytes = 0;
  for (const { path, isLink } of prototypesIn(folder, "prototypes")) {
    const file = join(folder, path);
    bytes += isLink ? 0 : statSync(file).size;
    refuseOverLimit(`${name}/prototypes`, bytes, limits.prototypeBytes);
    files.push({ path, hash: isLink ? sha256(readlinkSync(file)) : (fingerprintOf(file) ?? "") });
  }
  return { hash: sha256(JSON.stringify(files.map(({ path, hash }) => [path, hash]))), files };
}

/** Whether the contract on disk has this hash. One that cannot be read has not. */
export function hasContract({ folder }: { folder: string }, hash: string | undefined): boolean {
  try {
    return readContract(folder, "").hash === hash;
  } catch {
    return false;
  }
}

function prototypesIn(folder: string, path: string): { path: string; isLink: boolean }[] {
  if (!existsSync(join(folder, path))) return [];
  return readdirSync(join(folder, path), { withFileTypes: true })
    .filter(({ name }) => !NOT_CONTRACT.test(name))
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const child = `${path}/${entry.name}`;
      if (entry.isDirectory()) return prototypesIn(folder, child);
      return entry.isFile() || entry.isSymbolicLink()
        ? [{ path: child, isLink: entry.isSymbolicLink() }]
        : [];
    });
}

/** A hash that a BOM or other line ends do not change, if the file is text. Null for no file. */
export function fingerprintOf(path: string): string | null {
  const bytes = readBytes(path);
  if (!bytes || bytes.includes(0)) return bytes && sha256(bytes);
  // As Latin-1 every byte stays itself, whatever the real encoding is.
  return sha256(
    Buffer.from(
      bytes
        .toString("latin1")
        .replace(/^\xef\xbb\xbf/, "")
        .replace(/\r\n?/g, "\n"),
      "latin1",
    ),
  );
}

/** The files in which two contracts differ. */
export function contractDifference(a: Contract, b: Contract): string[] {
  const [left, right] = [a, b].map(
    ({ files }) => new Map(files.map(({ path, hash }) => [path, hash])),
  );
  const paths = new Set([...a.files, ...b.files].map(({ path }) => path));
  return [...paths].filter((path) => left?.get(path) !== right?.get(path));
}
