import * as z from "zod";
import { limits } from "./limits.js";

export const roles = ["builder", "verifier", "simplifier"] as const;
export type Role = (typeof roles)[number];

const prose = z.string().regex(/\S/, "must not be empty");
const hasUniqueIds = (items: { id: string }[]) =>
  new Set(items.map(({ id }) => id.toLowerCase())).size === items.length;

export const editSchema = z
  .strictObject({
    file: prose.describe("Path from the project root."),
    find: z.string().min(1).optional().describe("Text that occurs exactly once in the file."),
    replace: z.string().optional().describe("What `find` becomes."),
    content: z.string().optional().describe("Instead of find and replace: the whole file."),
    delete: z.literal(true).optional().describe("Instead of find and replace: remove the file."),
  })
  .refine(
    (edit) =>
      (edit.find === undefined) === (edit.replace === undefined) &&
      [edit.find, edit.content, edit.delete].filter((form) => form !== undefined).length === 1,
    "must be {file, find, replace}, {file, content} or {file, delete: true}",
  );
export type Edit = z.infer<typeof editSchema>;

const claimSchema = z.strictObject({
  id: z.string().describe("The criterion, such as AC1."),
  probe: prose
    .optional()
    .describe(
      "A shell command that exits 0 only while the criterion holds. Leave it out where the spec fixes it.",
    ),
  breakage: z
    .array(editSchema)
    .max(50)
    .optional()
    .describe("Edits to product code that must make the probe fail."),
  observation: prose
    .optional()
    .describe(
      "Instead of probe and breakage: what was done and seen, or why no probe is possible.",
    ),
});
export type Claim = z.infer<typeof claimSchema>;

export const escalationSchema = z
  .strictObject({
    id: z.string().regex(/^E[1-9]\d{0,3}$/, "must be E1, E2 and so on"),
    question: prose,
    context: prose,
    options: z
      .array(
        z.strictObject({
          id: z
            .string()
            .regex(
              /^[A-Za-z0-9]([\w-]{0,38}[A-Za-z0-9])?$/,
              "must be a short word, such as a or keep-api",
            )
            .refine((id) => !/^(other|revise-spec|submit)$/i.test(id), "is reserved by Maestro"),
          description: prose,
          consequences: prose,
          nextStep: prose,
        }),
      )
      .min(1)
      .max(20)
      .refine(hasUniqueIds, "must not repeat an id"),
    recommendation: z.strictObject({ optionId: z.string(), reason: prose }).optional(),
  })
  .refine(
    ({ options, recommendation }) =>
      !recommendation || options.some(({ id }) => id === recommendation.optionId),
    { path: ["recommendation", "optionId"], message: "must be the id of one of the options" },
  );
export type Escalation = z.infer<typeof escalationSchema>;

export const findingSchema = z.strictObject({
  id: z.string().regex(/^F[1-9]\d{0,3}$/, "must be F1, F2 and so on"),
  acceptanceCriterion: z.string().nullable().default(null),
  severity: z.enum(["high", "medium", "low"]),
  confidence: z.number().min(0).max(1),
  summary: prose,
  evidence: z.array(z.strictObject({ source: prose, observation: prose })).default([]),
});
export type Finding = z.infer<typeof findingSchema>;

const common = {
  summary: prose,
  notes: z.array(prose).default([]).describe("Discoveries that the owner will want to keep."),
  acceptanceCriteria: z.array(claimSchema).default([]),
};

const probeFileName = z
  .string()
  .max(200)
  .regex(
    /^(\w[\w.-]*\/)*\w[\w.-]*$/,
    "must be a relative path of letters, digits, dots and dashes",
  );

export const handoffSchemas = {
  builder: z
    .strictObject({
      status: z.enum(["done", "escalation"]),
      ...common,
      escalations: z
        .array(escalationSchema)
        .max(limits.questions)
        .refine(hasUniqueIds, "must not repeat an id")
        .default([]),
    })
    .refine(({ status, escalations }) => (status === "escalation") === escalations.length > 0, {
      path: ["escalations"],
      message: 'must hold a question when status is "escalation", and none when it is "done"',
    }),
  verifier: z.strictObject({
    ...common,
    files: z
      .record(probeFileName, z.string())
      .default({})
      .describe("Your own tests, by name. They are in $MAESTRO_PROBE_DIR during proofs."),
    findings: z
      .array(findingSchema)
      .max(limits.questions)
      .refine(hasUniqueIds, "must not repeat an id")
      .default([]),
  }),
  simplifier: z.strictObject(common),
};

export const handoffSchema = z.union([
  handoffSchemas.builder,
  handoffSchemas.verifier,
  handoffSchemas.simplifier,
]);
export type Handoff = z.infer<typeof handoffSchema>;
