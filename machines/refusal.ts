/** Every error code, with what it means. The OpenAPI document lists this table. */
export const errorCodes = {
  USAGE: "The command or request is malformed.",
  TOO_LARGE: "The input is past a stated limit.",
  NOT_FOUND: "No such spec, file or route.",
  AMBIGUOUS_SPEC: "More than one spec fits.",
  WRONG_PHASE: "The spec's phase does not allow this.",
  INVALID_CONFIG: "The configuration cannot be used.",
  INVALID_SPEC: "The contract has problems.",
  INVALID_DECISION: "The answers do not settle every open question.",
  INVALID_HANDOFF: "The handoff does not have the right shape.",
  CRITERIA_MISMATCH: "The criteria are not exactly the approved ones.",
  FIXED_PROBE: "A fixed probe was changed, or replaced by an observation.",
  BREAKAGE_DOES_NOT_APPLY: "A breakage does not fit its file, or changes nothing.",
  BREAKAGE_IN_TEST: "A breakage touches a test.",
  BREAKAGE_OUTSIDE_PRODUCT: "A breakage touches something that is not a product file.",
  PRODUCT_FILES_MODIFIED: "The product differs from the candidate under verification.",
  DAMAGED_LOG: "The event log is broken.",
  NEWER_LOG: "The event log was written by a later Maestro.",
  GIT_BUSY: "A merge, rebase or similar is under way.",
  CONTRACT_CHANGED: "The contract differs from the text that was approved or shown.",
  UNTRUSTED: "The checkout or its changed configuration is not trusted.",
  CHECKOUT_BUSY: "Another spec or proof is using the checkout.",
  DIRTY_TREE: "The checkout has uncommitted product changes.",
  COMMIT_FAILED: "Git could not make a commit.",
  OWNER_ONLY: "An owner's command was called from inside a run.",
  INVALID_TOKEN: "The token does not belong to the run under way.",
  WRITE_FAILED: "A record could not be written.",
  INVALID_GRAPH: "The execution graph cannot be exported.",
  WOULD_OVERWRITE: "Writing a document would replace someone's work.",
  RUNMAESTRO_MISSING: "RunMaestro's maestro-cli is not installed.",
  RUNMAESTRO_NOT_RUNNING: "RunMaestro's desktop app is not running.",
  RUNMAESTRO_TOO_OLD: "The installed RunMaestro lacks a command or an option.",
  RUNMAESTRO_FAILED: "RunMaestro's maestro-cli reported a failure.",
  DAEMON_UNREACHABLE: "The daemon does not answer.",
  TIMED_OUT: "The wait ran out.",
  INTERNAL: "A fault in Maestro.",
} as const;

export type ErrorCode = keyof typeof errorCodes;

/** An expected failure: what happened and where, and in `hint`, what to do next. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly code: ErrorCode;
  readonly hint: string;

  constructor(code: ErrorCode, message: string, hint: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.hint = hint;
  }

  /** Gives any thrown value a code and a hint. */
  static from(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    const message = messageOf(error);
    const [code, hint]: [ErrorCode, string] = /^(ENOSPC|EDQUOT|EFBIG|EROFS|EACCES|EPERM)\b/.test(
      message,
    )
      ? ["WRITE_FAILED", "Free some space or mend the permissions, then try again."]
      : /^(ENOENT|ENOTDIR|EISDIR)\b/.test(message)
        ? ["NOT_FOUND", "Check the path, then try again."]
        : ["INTERNAL", "`maestro daemon logs` may say more."];
    return new Refusal(code, message, hint, { cause: error });
  }

  toJSON(): { code: ErrorCode; message: string; hint: string } {
    return { code: this.code, message: this.message, hint: this.hint };
  }
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export const ownerOnly = (): Refusal =>
  new Refusal(
    "OWNER_ONLY",
    "Only the owner can do this, and this is inside a run.",
    "An agent has `maestro brief` and `maestro handoff`. Ask the owner through an escalation or a finding.",
  );
