// The owner's Pi, driven over RPC, with a model that does what each test tells it to.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { vi } from "vitest";
import { installPi, say, scriptModels } from "./model.js";
import { REPOSITORY } from "./sandbox.js";

const RELOADER = `export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });`;

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });

/**
 * Installs Pi with these packages. Its model `assistant` makes the `moves` that are pushed, and says
 * "Done." when there are none. `/again` stands in for `/reload`, which RPC lacks.
 */
export async function equipOwner(sandbox, { models = {}, packages = [REPOSITORY] } = {}) {
  const moves = [];
  const served = await scriptModels({
    assistant: [() => moves.shift() ?? say("Done.")],
    ...models,
  });
  const settings = { defaultProvider: "mock", defaultModel: "assistant", packages };
  const folder = installPi(sandbox, served, settings);
  sandbox.write({ [join(folder, "extensions/again.js")]: RELOADER });
  const { requests } = served;
  return { moves, requests, start: (...args) => new OwnerPi(sandbox, moves, args) };
}

/** A Pi of that kind, with Maestro mode on. */
export async function inMaestroMode(sandbox, options) {
  const owner = await equipOwner(sandbox, options);
  const pi = owner.start();
  await pi.command("/maestro");
  if (!pi.status) throw new Error(`The mode stayed off: ${pi.notices.join("\n")}${pi.stderr}`);
  return { ...owner, pi };
}

class OwnerPi {
  records = [];
  stderr = "";
  /** Answers to the coming dialogs: a part of a choice, a text, or null for Escape. Without one, a dialog stays open. */
  answers = [];
  #calls = 0;

  constructor(sandbox, moves, args) {
    this.moves = moves;
    this.child = spawn("pi", ["--mode", "rpc", ...args], { cwd: sandbox.root, env: sandbox.env });
    this.child.stdin.on("error", () => {});
    this.child.stderr.on("data", (chunk) => (this.stderr += chunk));
    let partial = "";
    this.child.stdout.setEncoding("utf8").on("data", (chunk) => {
      const lines = (partial + chunk).split("\n");
      partial = lines.pop();
      for (const line of lines) this.#receive(JSON.parse(line));
    });
  }

  #receive(record) {
    this.records.push(record);
    if (["select", "input"].includes(record.method) && this.answers.length > 0)
      this.answer(record, this.answers.shift());
  }

  answer({ id, options }, answer) {
    const value = options?.find((option) => option.includes(answer)) ?? answer;
    this.#send({
      type: "extension_ui_response",
      id,
      value,
      cancelled: answer === null || undefined,
    });
  }

  #send(command) {
    this.child.stdin.write(`${JSON.stringify(command)}\n`);
  }

  async call(type, fields = {}) {
    const id = `call-${++this.#calls}`;
    this.#send({ id, type, ...fields });
    const response = await until(() => this.records.find((record) => record.id === id));
    if (!response.success) throw new Error(`Pi refused ${type}: ${response.error}`);
    return response.data;
  }

  /** A slash command, to its end. */
  command(message, ...answers) {
    this.answers.push(...answers);
    return this.call("prompt", { message });
  }

  /** The owner says something, and the model makes these moves. Resolves with its tools' results. */
  async talk(moves = [], ...answers) {
    const [results, turns] = [this.results.length, this.turns];
    this.moves.push(...moves);
    await this.command("Go on.", ...answers);
    await until(() => this.turns > turns);
    return this.results.slice(results);
  }

  /** Resolves with the exit code. */
  async quit() {
    this.child.stdin.end();
    return (await once(this.child, "exit"))[0];
  }

  /** The daemon's messages in the conversation, those of earlier Pis included. */
  async news() {
    const { messages } = await this.call("get_messages");
    return messages.filter(({ role }) => role === "custom").map(({ details }) => details);
  }

  ofType(type) {
    return this.records.filter((record) => record.type === type);
  }

  shown(method) {
    return this.records.filter((record) => record.method === method);
  }

  get turns() {
    return this.ofType("agent_settled").length;
  }

  get results() {
    return this.ofType("tool_execution_end").map(({ result, isError }) => ({
      text: result.content.map(({ text }) => text).join(""),
      isError,
    }));
  }

  get dialogs() {
    return this.shown("select");
  }

  get notices() {
    return this.shown("notify").map(({ message }) => message);
  }

  get status() {
    return this.shown("setStatus").findLast(({ statusKey }) => statusKey === "maestro")?.statusText;
  }

  /** Every state of the widget so far. */
  get widgets() {
    return this.shown("setWidget")
      .filter(({ widgetKey }) => widgetKey === "maestro")
      .map(({ widgetLines = [] }) => widgetLines.join("\n"));
  }

  get faults() {
    return [
      ...this.ofType("extension_error"),
      ...this.shown("notify").filter(({ notifyType }) => notifyType === "error"),
      ...(this.stderr ? [this.stderr] : []),
    ];
  }
}
