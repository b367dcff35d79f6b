import * as z from "zod";

const probeSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("fixed"), command: z.string() }),
  z.object({ kind: z.literal("manual") }),
  z.object({ kind: z.literal("prose") }).describe("Each agent binds its own command."),
]);

export const criterionSchema = z.object({
  id: z.string(),
  title: z.string(),
  body: z.string(),
  probe: probeSchema,
  breakage: z.string().nullable().describe("The owner's wording; null lets the agents choose."),
  failsByCompile: z.boolean(),
});
export type Criterion = z.infer<typeof criterionSchema>;

export const contractSchema = z.object({
  hash: z.string().describe("SHA-256 over the path and hash of every file."),
  files: z.array(
    z.object({
      path: z.string(),
      hash: z.string(),
      text: z.string().optional().describe("Kept for the documents, not for prototypes."),
    }),
  ),
});
export type Contract = z.infer<typeof contractSchema>;
