import * as z from "zod";
import { editSchema } from "./handoff.js";
import { verdicts } from "./verdicts.js";

const executionSchema = z.object({
  exitCode: z.number().int().nullable().describe("Null when the time limit ended it."),
  durationMs: z.number(),
  excerpt: z.string(),
});
export type Execution = z.infer<typeof executionSchema>;

const proofSchema = z.object({
  criterion: z.string(),
  source: z
    .enum(["builder", "verifier", "cross"])
    .describe("`cross` is the verifier's breakage against the builder's probe."),
  verdict: z.enum(verdicts),
  reason: z.string().describe("Why this verdict; for `attested`, the observation."),
  probe: z.string().nullable(),
  breakage: z.array(editSchema),
  green: executionSchema.optional(),
  red: executionSchema.optional(),
  restored: executionSchema.optional(),
});
export type Proof = z.infer<typeof proofSchema>;

const checkSchema = executionSchema.extend({ command: z.string() });
export type Check = z.infer<typeof checkSchema>;

/** What the daemon saw for itself. It says nothing about any other product tree. */
export const evidenceSchema = z.object({
  tree: z.string(),
  commit: z.string().nullable().describe("A commit that holds exactly this product, if any."),
  proofs: z.array(proofSchema),
  checks: z.array(checkSchema),
  remarks: z.array(z.string()).describe("What a reviewer should look at, though it fails nothing."),
  hookFailure: z.string().optional().describe("What the owner's Git hook said in refusing."),
});
export type Evidence = z.infer<typeof evidenceSchema>;

export const stands = ({ verdict }: Proof): boolean =>
  verdict === "proven" || verdict === "attested";

export const failedChecks = ({ checks }: Evidence): Check[] =>
  checks.filter(({ exitCode }) => exitCode !== 0);

/** Whether a builder's `done` is accepted. */
export const holdsUp = (evidence: Evidence): boolean =>
  evidence.proofs.every(stands) &&
  failedChecks(evidence).length === 0 &&
  evidence.hookFailure === undefined;
