// Checks that each folder imports only from the rows below its own, and that no files form a cycle.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const rows = [
  ["src/cli", "src/pi", "src/lsp", "src/mcp"],
  ["src/daemon"],
  ["src/proof", "src/runners"],
  ["src/store", "src/workspace", "src/client"],
  ["src/documents", "src/protocol", "src/config", "src/process"],
  ["machines"],
];

const folderOf = (file) => rows.flat().find((folder) => file.startsWith(`${folder}/`));
const rowOf = (file) => rows.findIndex((row) => row.includes(folderOf(file)));

const files = ["machines", "src"].flatMap((top) =>
  readdirSync(top, { recursive: true })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => join(top, name)),
);
const specifiersOf = (file) =>
  [...readFileSync(file, "utf8").matchAll(/(?:\bfrom |\bimport\(?\s*)"([^"]+)"/g)].map(
    ([, specifier]) => specifier,
  );
const imports = new Map(
  files.map((file) => [
    file,
    specifiersOf(file)
      .filter((specifier) => /^\..*\.js$/.test(specifier))
      .map((specifier) => join(dirname(file), specifier.replace(/\.js$/, ".ts"))),
  ]),
);

const problems = [];
for (const [file, targets] of imports) {
  if (rowOf(file) < 0) problems.push(`${file} is in no folder of the layout`);
  for (const target of targets) {
    if (folderOf(target) !== folderOf(file) && rowOf(target) <= rowOf(file))
      problems.push(`${file} imports ${target}, which is not in a row below it`);
  }
  if (specifiersOf(file).some((specifier) => /^\.(?!.*\.js(on)?$)/.test(specifier)))
    problems.push(`${file} imports a file without its .js`);
  if (
    folderOf(file) === "machines" &&
    specifiersOf(file).some((specifier) => specifier.startsWith("node:"))
  ) {
    problems.push(`${file} imports a Node module, but the machine does no I/O`);
  }
}

const cleared = new Set();
function findCycles(file, trail) {
  if (trail.includes(file))
    problems.push(`cycle: ${[...trail.slice(trail.indexOf(file)), file].join(" → ")}`);
  else if (!cleared.has(file)) {
    for (const target of imports.get(file) ?? []) findCycles(target, [...trail, file]);
    cleared.add(file);
  }
}
for (const file of files) findCycles(file, []);

console.log(problems.join("\n") || `The imports of ${files.length} files keep to the layout.`);
process.exitCode = problems.length > 0 ? 1 : 0;
