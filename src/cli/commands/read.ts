import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { Refusal } from "../../../machines/refusal.js";
import type { SpecDetail } from "../../protocol/status.js";
import { ask } from "../../daemon/view/ask.js";
import { result, type Handler } from "../command.js";
import { detailText, needsOwner, specText } from "../status-text.js";

const detailed = (spec: SpecDetail) => result({ json: spec, text: detailText, next: spec.next });

export const status: Handler = async ({ project, args: [id], flag }) => {
  if (id) return detailed(await ask(project, "spec", { id }));

  const request = { all: flag("all") };
  const json = await ask(project, "specs", request);
  const { specs } = json;
  const foremost =
    specs.find((spec) => needsOwner(spec) && spec.phase !== "drafting-spec") ??
    specs.find(({ working }) => working) ??
    specs.findLast(needsOwner) ??
    specs.at(-1);
  return result({
    json,
    text: (safe) => safe.specs.map(specText).join("\n\n") || "There are no specs yet.",
    next:
      foremost?.next ??
      'Begin one with `maestro new "title"`, after `maestro init` in a new project.',
    exitsAtOnce: true,
  });
};

export const wait: Handler = async ({ project, args: [id], option }) => {
  const timeout = option("timeout");
  if (timeout !== undefined && !/^\d+(\.\d+)?$/.test(timeout)) {
    throw new Refusal(
      "USAGE",
      `--timeout takes a number of seconds, not "${timeout}".`,
      "For example: `maestro wait --timeout 600`.",
    );
  }
  const timeoutSeconds = timeout === undefined ? undefined : Number(timeout);
  const spec = await ask(project, "wait", { id, timeoutSeconds });
  if (spec.working)
    throw new Refusal(
      "DAEMON_UNREACHABLE",
      `${spec.id} has work to do, but the daemon is not running.`,
      spec.next,
    );
  return detailed(spec);
};

export const report: Handler = async ({ project, args: [id], option }) => {
  const file = option("html");
  const { html, ...json } = await ask(project, "report", { id, html: file !== undefined });
  if (file === undefined)
    return result({ json, text: ({ markdown }) => markdown, next: json.next, isDocument: true });
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, html ?? "");
  return result({
    json: { ...json, path: resolve(file) },
    text: ({ path }) => `Wrote ${path}`,
    next: "Open it in a browser.",
  });
};
