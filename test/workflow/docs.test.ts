import { readdirSync, readFileSync, symlinkSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { format } from "prettier";
import { expect, test } from "vitest";
import { toDirectedGraph } from "xstate/graph";
import { workflowMachine } from "../../machines/workflow-machine.js";
import { catalog } from "../../src/cli/catalog.js";
import { contracts } from "../../src/protocol/contracts.js";
import { endpoints } from "../../src/protocol/endpoints.js";
import { REPOSITORY } from "../support/sandbox.js";
import { Shop } from "../support/shop.js";

const read = (file) => readFileSync(join(REPOSITORY, file), "utf8");
const pages = [
  "README.md",
  "AGENTS.md",
  ...readdirSync(join(REPOSITORY, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const table = (head, rows) =>
  [head, head.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");

const generators = {
  diagram() {
    const everywhere = ["spec-abandoned", "run-stopped", "run-failed"];
    const arrows = toDirectedGraph(workflowMachine)
      .children.flatMap(({ edges }) => edges)
      .filter(({ source, target, label }) => source !== target && !everywhere.includes(label.text))
      .filter(
        ({ source, label }) => label.text !== "spec-approved" || source.key === "drafting-spec",
      )
      .map(
        ({ source, target, label, transition }) =>
          `  ${source.key} --> |${[label.text, transition.guard].filter(Boolean).join(", ")}| ${target.key}`,
      );
    return [
      "```mermaid",
      "flowchart TD",
      ...arrows,
      "```",
      "",
      "Left out are the ways back from a run that fails or is stopped, approving a changed contract, and abandoning.",
    ].join("\n");
  },
  commands: () =>
    Object.entries(catalog)
      .map(([group, entries]) => {
        const rows = Object.entries(entries).map(([name, { args, summary, options = {} }]) => [
          `\`${[name, args].filter(Boolean).join(" ")}\``,
          [
            summary,
            ...Object.entries(options).map(([option, help]) => `\`--${option}\`: ${help}`),
          ].join(".<br>") + ".",
        ]);
        return `## ${group}\n\n${table(["Command", ""], rows)}`;
      })
      .join("\n\n"),
  endpoints: () =>
    table(
      ["Operation", "Call", ""],
      Object.entries(endpoints).map(([name, { method, path }]) => [
        `\`${name}\``,
        `\`${method} ${path}\``,
        contracts[name].summary,
      ]),
    ),
};

// `npm test -- docs --update` writes these parts anew.
test.each(pages.filter((page) => read(page).includes("<!-- generated:")))(
  "%s agrees with the code",
  async (page) => {
    const text = read(page).replaceAll(
      /(<!-- generated: (\w+) -->)[^]*?(<!-- end -->)/g,
      (_, start, name, end) => `${start}\n\n${generators[name]()}\n\n${end}`,
    );
    await expect(await format(text, { parser: "markdown", printWidth: 100 })).toMatchFileSnapshot(
      join(REPOSITORY, page),
    );
  },
);

test.each(pages)("the links of %s lead somewhere", (page) => {
  const anchorsOf = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replaceAll(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
    ([, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      return !existsSync(join(REPOSITORY, file)) || (anchor && !anchorsOf(file).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the examples of the API page work", async () => {
  const example = (language) =>
    new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``).exec(read("docs/api.md"))[1];
  const shop = await Shop.open();
  mkdirSync(shop.path("node_modules"));
  symlinkSync(REPOSITORY, shop.path("node_modules/maestro-daemon"));

  expect(JSON.parse(shop.sh(example("sh")))).toMatchObject({
    daemon: { running: true },
    specs: [],
  });
  expect(await shop.exec(["node", "--input-type=module", "--eval", example("js")])).toMatchObject({
    code: 0,
    stdout: "spec-created drafting-spec\n",
  });
});
