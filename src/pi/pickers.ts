import type { Api, Model, ModelThinkingLevel } from "@earendil-works/pi-ai";
import type { ExtensionContext, ModelRuntime } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import { nameOf } from "../runners/pi-models.js";
import type { Libraries } from "./libraries.js";

// In a terminal these are the pickers of Pi's /model and /thinking. Other clients get a plain list.

export async function pickModel(
  ctx: ExtensionContext,
  libraries: Libraries,
  title: string,
): Promise<Model<Api> | undefined> {
  const registry = ctx.modelRegistry;
  if (ctx.mode !== "tui") {
    const models = registry.getAvailable();
    const name = await ctx.ui.select(title, models.map(nameOf));
    return models.find((model) => nameOf(model) === name);
  }
  // The picker wants Pi's model runtime, of which extensions get only this facade.
  const runtime: Pick<ModelRuntime, "getAvailableSnapshot" | "getModel" | "getError" | "refresh"> =
    {
      getAvailableSnapshot: () => registry.getAvailable(),
      getModel: (provider, id) => registry.find(provider, id),
      getError: () => registry.getError(),
      refresh: (options) => registry.refresh(options),
    };
  return ctx.ui.custom((screen, theme, _keys, done) =>
    titled(
      libraries,
      theme.bold(title),
      new libraries.agent.ModelSelectorComponent(
        screen,
        ctx.model,
        runtime as ModelRuntime,
        ctx.scopedModels,
        done,
        () => done(undefined),
      ),
    ),
  );
}

export async function pickThinking(
  ctx: ExtensionContext,
  libraries: Libraries,
  title: string,
  model: Model<Api>,
): Promise<ModelThinkingLevel | undefined> {
  const levels = libraries.ai.getSupportedThinkingLevels(model);
  if (levels.length === 1) return levels[0];
  if (ctx.mode !== "tui") {
    const choice = await ctx.ui.select(title, levels);
    return levels.find((level) => level === choice);
  }
  const proposed = libraries.ai.clampThinkingLevel(model, "high");
  return ctx.ui.custom((_screen, theme, _keys, done) =>
    titled(
      libraries,
      theme.bold(title),
      new libraries.agent.ThinkingSelectorComponent(proposed, levels, done, () => done(undefined)),
    ),
  );
}

/** Pi's pickers do not say what the choice is for. */
function titled<Picker extends Component>(
  { tui }: Libraries,
  title: string,
  picker: Picker,
): Picker {
  const render = picker.render.bind(picker);
  picker.render = (width) => [...new tui.Text(title, 0, 0).render(width), ...render(width)];
  return picker;
}
