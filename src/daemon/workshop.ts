import defer * as loader from "../config/load.js";
import type { Config } from "../config/schema.js";
import defer * as schema from "../config/schema.js";
import { openProduct } from "../proof/product-checkout.js";
import type { Checkout } from "../workspace/checkout.js";
import type { ProjectView } from "./view/project-view.js";

/** What work is done with: the owner's environment, the trusted config and the checkout. */
export class Workshop {
  /** From the owner's latest call. It is never written anywhere. */
  env: NodeJS.ProcessEnv = process.env;
  readonly #view: ProjectView;
  #config: { text: string; loaded: Promise<Config> } | undefined;
  #checkout: { key: string; env: NodeJS.ProcessEnv; opened: Promise<Checkout> } | undefined;

  constructor(view: ProjectView) {
    this.#view = view;
  }

  /** The config as it was last trusted, whatever its files say now; the defaults if it never was. */
  async config(): Promise<Config> {
    const { source, specDirectory } = this.#view.now.trust;
    if (!source) return schema.parseConfig({ specDirectory }, "defaults");
    if (this.#config?.text !== source.text)
      this.#config = {
        text: source.text,
        loaded: loader.evaluateConfig(this.#view.project.root, source),
      };
    return this.#config.loaded;
  }

  /** Kept between calls for what it caches, until a repository appears or the setting changes. */
  checkout(): Promise<Checkout> {
    const { repository, trust } = this.#view.now;
    const key = JSON.stringify([repository, trust.specDirectory]);
    if (this.#checkout?.key !== key || this.#checkout.env !== this.env) {
      this.#checkout = {
        key,
        env: this.env,
        opened: openProduct(this.#view.project, trust.specDirectory, this.env),
      };
    }
    return this.#checkout.opened;
  }
}
