import type { Answer } from "../../../machines/events.js";
import { Refusal } from "../../../machines/refusal.js";
import { trustedDaemon } from "../access.js";
import type { Handler } from "../command.js";
import { moved } from "../status-text.js";

const ANSWER = /^([EF]\d+)=([^:：]*)(?:[:：](.*))?$/is;

export const decide: Handler = async (call) => {
  const [first, ...rest] = call.args;
  const [id, typed] = first?.includes("=") ? [undefined, call.args] : [first, rest];
  const given = typed.map(parseAnswer);
  const client = await trustedDaemon(call);
  const asked =
    given.length === 0 && call.interactive
      ? await (await import("../decide-wizard.js")).askOwner(call.project, id)
      : undefined;
  const spec = await client.call("decide", {
    id,
    answers: given.length > 0 ? given : undefined,
    ...asked,
    env: process.env,
  });
  return moved(spec, "Decided.");
};

function parseAnswer(word: string): Answer {
  const [, id, choice, reason = ""] = ANSWER.exec(word) ?? [];
  if (id && choice) return { id, choice: choice.trim(), reason };
  throw new Refusal(
    "USAGE",
    `"${word}" is not an answer.`,
    'Write F1=fix-code or E1=a, and quote one with a reason: "F2=reject:out of scope".',
  );
}
