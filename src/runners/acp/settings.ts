import type { NewSessionResponse, SessionConfigOption } from "@agentclientprotocol/sdk/unstable";
import { thinkingLevels, type AcpAgent, type AgentSettings } from "../../config/schema.js";
import { someOf } from "../../documents/text.js";
import { AgentFailure } from "../port.js";
import type { Connection } from "./connection.js";
import { profiles } from "./profiles.js";

export interface Applied {
  /** Null where the agent does not tell. */
  model: string | null;
  notices: string[];
}

interface Choice {
  id: string;
  current: string;
  values: string[];
}

/** Sets a new session's mode, model and thinking level. */
export async function applySettings(
  connection: Connection,
  agent: AcpAgent,
  settings: AgentSettings,
  { sessionId, modes, configOptions }: NewSessionResponse,
): Promise<Applied> {
  const { mode, startWithModel } = profiles[agent];
  const { role, model } = settings;
  let options = configOptions ?? [];
  // Each answer lists all options again, since the thinking levels depend on the model.
  const choose = async ({ id: configId, current }: Choice, value: string) => {
    if (value === current) return;
    const request = { sessionId, configId, value };
    options = (await connection.request("session/set_config_option", request)).configOptions;
  };

  if (mode && modes?.availableModes.some(({ id }) => id === mode))
    await connection.request("session/set_mode", { sessionId, modeId: mode });

  const models = choiceOf(options, "model");
  if (model && !startWithModel) {
    if (!models?.values.includes(model)) {
      throw new AgentFailure(
        models
          ? `The ${role}'s model ${model} is unknown to ${agent}, or has no credentials. Set ${role}.model to exactly one of ${someOf(models.values, 12)}.`
          : `${agent} offers no choice of model. Remove ${role}.model, and choose the model in ${agent}'s own settings.`,
      );
    }
    await choose(models, model);
  }

  const levels = choiceOf(options, "thought_level");
  const wanted = settings.thinking ?? (role === "builder" ? "max" : "high");
  const level = levels && nearestLevel(levels.values, wanted);
  if (level) await choose(levels, level.value);
  const isAsAsked = !settings.thinking || level?.name === wanted;
  return {
    model: model ?? models?.current ?? null,
    notices: isAsAsked
      ? []
      : [
          `Thinking is ${level?.name ?? `${agent}'s default`}, since it offers no level ${wanted} for this model`,
        ],
  };
}

function choiceOf(options: SessionConfigOption[], category: string): Choice | undefined {
  const option = options.find((each) => (each.category ?? each.id) === category);
  if (option?.type !== "select") return undefined;
  const values = option.options
    .flatMap((each) => ("group" in each ? each.options : each))
    .map(({ value }) => value);
  return { id: option.id, current: option.currentValue, values };
}

/** The highest level on offer that is not above the wanted one, or else the lowest. */
function nearestLevel(values: string[], wanted: (typeof thinkingLevels)[number]) {
  const offered = thinkingLevels.flatMap((name, rank) => {
    const value = values.find((each) => each === name || (name === "off" && each === "none"));
    return value ? { name, rank, value } : [];
  });
  return offered.findLast(({ rank }) => rank <= thinkingLevels.indexOf(wanted)) ?? offered[0];
}
