import type { Project } from "../config/project.js";
import { checkoutNotes } from "../store/notes.js";
import type { Checkout } from "../workspace/checkout.js";
import { openCheckout } from "../workspace/open-checkout.js";
import { ProductRules } from "../workspace/product.js";

export type ByproductList = "byproducts" | "proveByproducts";

/** The checkout as proofs see it: without the records, and without what earlier probes left lying. */
export function openProduct(
  project: Project,
  specDirectory: string,
  env: NodeJS.ProcessEnv,
  own: ByproductList = "byproducts",
): Promise<Checkout> {
  const rules = new ProductRules(specDirectory, () => {
    const notes = checkoutNotes(project).read();
    return [notes.byproducts, notes[own], notes.handoffFiles].flatMap((paths) => paths ?? []);
  });
  return openCheckout(project, rules, env);
}
