import type { AgentSettings } from "../config/schema.js";
import { someOf } from "../documents/text.js";
import type { PiModel, PiRpc } from "./pi-rpc.js";
import { AgentFailure } from "./port.js";

const BUILDER_MODEL = "openai-codex/gpt-5.6-luna";
const defaultModels = {
  builder: BUILDER_MODEL,
  verifier: "openai-codex/gpt-6.1-sol",
  simplifier: BUILDER_MODEL,
};

export const nameOf = ({ provider, id }: PiModel): string => `${provider}/${id}`;

/** The role's model, matched exactly: Pi's own `--model` would settle for a similar name. */
export async function chooseModel(
  pi: PiRpc,
  { role, model: configured }: AgentSettings,
): Promise<{ model: PiModel; notices: string[] }> {
  // Pi lists only the models that it has credentials for.
  const { models } = await pi.call("get_available_models");
  const wanted = configured ?? defaultModels[role];
  const named = (name: string) => models.find((each) => nameOf(each) === name);
  const exact = named(wanted);
  if (exact) return { model: exact, notices: [] };

  const { model: own } = await pi.call("get_state");
  const fallback = !configured && own && named(nameOf(own));
  if (fallback)
    return {
      model: fallback,
      notices: [
        `${wanted} has no credentials, so the ${role} uses Pi's default model, ${nameOf(fallback)}`,
      ],
    };

  throw new AgentFailure(
    models.length === 0
      ? `Pi has no credentials for the ${role}'s model ${wanted}, or for any other. Start \`pi\` and use /login.`
      : `The ${role}'s model ${wanted} is unknown to Pi, or has no credentials. Use /login in Pi, or set ${role}.model to an exact provider/model: ${someOf(models.map(nameOf), 8)}.`,
  );
}

export const REJECTED_CREDENTIALS = /\b(401|403)\b|unauthori[sz]ed|api.key|authenticat|credential/i;

/** Pi exits 0 whatever the provider said, so the cause is read from its last message. */
export function modelFailure(model: string, error: string): AgentFailure {
  if (REJECTED_CREDENTIALS.test(error)) {
    return new AgentFailure(
      `The provider rejected the credentials for ${model}. Mend the key, or use /login in Pi.`,
      error,
    );
  }
  if (/\b429\b|rate.?limit|quota|usage limit|too many requests/i.test(error)) {
    return new AgentFailure(
      `${model} hit a rate limit. Wait for it to pass, or choose another model.`,
      error,
    );
  }
  return new AgentFailure(`The request to ${model} failed.`, error);
}
