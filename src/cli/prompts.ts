import * as clack from "@clack/prompts";
import { Refusal } from "../../machines/refusal.js";
import { printable } from "../documents/text.js";

async function answer<Value>(prompt: Promise<Value | typeof clack.CANCEL_SYMBOL>): Promise<Value> {
  const value = await prompt;
  if (!clack.isCancel(value)) return value;
  throw new Refusal(
    "INVALID_DECISION",
    "Cancelled, and nothing was changed.",
    "Run the command again when you are ready.",
  );
}

export const confirm = (message: string, initialValue: boolean): Promise<boolean> =>
  answer(clack.confirm({ message: printable(message), initialValue }));

export const select = (
  message: string,
  options: { value: string; label?: string; hint?: string }[],
): Promise<string> => answer(clack.select({ message: printable(message), options }));

export const text = (
  message: string,
  { initialValue = "", required = false } = {},
): Promise<string> =>
  answer(
    clack.text({
      message,
      initialValue,
      validate: (value) => (required && !value?.trim() ? "This needs an answer." : undefined),
    }),
  );

export const tell = (message: string): void => clack.log.message(printable(message));
