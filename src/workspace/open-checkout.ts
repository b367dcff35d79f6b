import which from "which";
import type { Project } from "../config/project.js";
import type { Checkout } from "./checkout.js";
import { GitCheckout } from "./git-checkout.js";
import { Git } from "./git.js";
import type { ProductRules } from "./product.js";
import { findRepository } from "./repository.js";

/** Null without a repository, and without the `git` program. */
export function openGit({ root, stateDir }: Project, env: NodeJS.ProcessEnv): Git | null {
  const repository = findRepository(root);
  return repository && which.sync("git", { nothrow: true, path: env.PATH })
    ? new Git(repository, env, stateDir)
    : null;
}

export async function openCheckout(
  project: Project,
  rules: ProductRules,
  env: NodeJS.ProcessEnv,
): Promise<Checkout> {
  const git = openGit(project, env);
  if (git) return new GitCheckout(project, rules, git);
  const { PlainCheckout } = await import("./plain-checkout.js");
  return new PlainCheckout(project, rules);
}
