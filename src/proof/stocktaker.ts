import type { Change } from "../../machines/events.js";
import type { Project } from "../config/project.js";
import { checkoutNotes } from "../store/notes.js";
import type { Checkout } from "../workspace/checkout.js";
import type { ByproductList } from "./product-checkout.js";

export interface StockSetting {
  project: Project;
  checkout: Checkout;
  /** Where new untracked files are noted. The checkout overlooks those of the same list. */
  byproducts: ByproductList;
  /** Hears of product files that changed while a probe ran, also one that was cut short. */
  onAltered?: (changes: Change[]) => void;
}

/** Finds out what checks and probes have done to the product. */
export class Stocktaker {
  readonly #setting: StockSetting;
  #tree: string;
  /** Whether only silence says that the last probe left the product alone. */
  #owesLook = false;
  readonly #unheard: string[] = [];

  constructor(setting: StockSetting, tree: string) {
    this.#setting = setting;
    this.#tree = tree;
  }

  /** The product tree as the last check or probe left it. */
  get tree(): string {
    return this.#tree;
  }

  /** Checks may format files, so their changes are simply taken up. */
  async afterChecks(): Promise<void> {
    await this.#look();
  }

  /** The existing product files that the last probe changed. Where no write was heard, the look is put off. */
  async afterProbe(): Promise<string[]> {
    const { checkout } = this.#setting;
    const heard = await checkout.heard();
    const owedLook = this.#owesLook;
    this.#owesLook = heard?.length === 0 && (await checkout.latest()).tree === this.#tree;
    const altered = this.#owesLook ? [] : await this.#lookAndTell();
    if (owedLook && heard) this.#unheard.push(...altered.filter((path) => !heard.includes(path)));
    return altered;
  }

  /** Takes the look that was put off. Returns the files that changed unheard, by any of the probes. */
  async afterAllProbes(): Promise<string[]> {
    if (this.#owesLook) this.#unheard.push(...(await this.#lookAndTell()));
    this.#owesLook = false;
    return this.#unheard.splice(0);
  }

  async #lookAndTell(): Promise<string[]> {
    const altered = await this.#look();
    this.#setting.onAltered?.(altered);
    return altered.map(({ path }) => path);
  }

  /** Notes new files as byproducts, and returns the changes to existing ones. */
  async #look(): Promise<Change[]> {
    const { project, checkout, byproducts } = this.#setting;
    const changes = await checkout.changes(this.#tree, (await checkout.snapshot()).tree);
    if (changes.length === 0) return [];
    const notes = checkoutNotes(project);
    const created = changes.filter(({ before }) => !before).map(({ path }) => path);
    notes.update({ [byproducts]: [...(notes.read()[byproducts] ?? []), ...created] });
    this.#tree = (await checkout.snapshot()).tree;
    return changes.filter(({ before }) => before);
  }
}
