import * as z from "zod";
import { fieldProblems } from "../../machines/field-problems.js";
import type { Role } from "../../machines/handoff.js";
import { Refusal } from "../../machines/refusal.js";
import { DEFAULT_SPEC_DIRECTORY } from "./project.js";

const defaultTestFiles = [
  "**/{test,tests,__tests__,__mocks__,__snapshots__,spec,specs,e2e,testdata}/**",
  "**/*.{test,spec}.*",
  "**/{test,tests,conftest}.*",
  "**/test[_-]*.*",
  "**/*[_-]{test,tests,spec,unittest}.*",
  "**/*{Test,Tests,Spec}.{java,kt,scala,groovy,cs,fs,swift,php}",
  "**/*{.Tests,Tests}/**",
];

export const acpAgents = [
  "claude-code",
  "codex",
  "opencode",
  "gemini",
  "qwen3-coder",
  "copilot-cli",
  "omp",
  "factory-droid",
  "hermes",
] as const;
export type AcpAgent = (typeof acpAgents)[number];

export const thinkingLevels = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

const argv = z.array(z.string()).min(1, "must name a program");
const command = z.string().trim().min(1, "must not be empty");

const agentSchema = z
  .strictObject({
    agent: z.enum(["pi", "external", "runmaestro", ...acpAgents]).optional(),
    agentId: z.string().trim().min(1).optional(),
    command: argv.optional(),
    model: z.string().min(1).optional(),
    thinking: z.enum(thinkingLevels).optional(),
    timeoutMinutes: z.number().int().min(1).max(1440).optional(),
  })
  .refine(({ agent, command }) => !(agent && command), "give `agent` or `command`, not both")
  .refine(({ agent, agentId }) => (agent === "runmaestro") === (agentId !== undefined), {
    path: ["agentId"],
    error: 'goes with `agent: "runmaestro"`, and each needs the other',
  });

const configSchema = z.strictObject({
  specDirectory: z.string().min(1).default(DEFAULT_SPEC_DIRECTORY),
  builder: agentSchema.default({}),
  verifier: agentSchema.default({}),
  // Not a union, which would hide the name of a wrong field behind "Invalid input".
  simplifier: z
    .preprocess(
      (value: false | AgentInput) => (value === false ? null : value),
      agentSchema.nullable(),
    )
    .default({}),
  autoRun: z.boolean().default(true),
  maxAttempts: z.number().int().min(1).max(100).default(3),
  checks: z.array(command).default([]),
  proof: z
    .strictObject({
      timeoutSeconds: z.number().positive().max(86_400).default(600),
      testFiles: z.array(z.string().min(1)).default(defaultTestFiles),
      build: command.optional(),
    })
    .prefault({}),
  git: z.strictObject({ commit: z.boolean().default(true) }).prefault({}),
  notify: z.union([argv, z.literal(false)], "must be an argv array or false").optional(),
});

const jsonConfigSchema = configSchema.extend({
  $schema: z.string().optional(),
  version: z
    .string('is required: add "version": "1.0.0"')
    .regex(/^1\.\d+\.\d+$/, 'must be 1.x.x, such as "1.0.0"; another major needs another Maestro'),
});

type AgentInput = z.infer<typeof agentSchema>;
export type ConfigInput = z.input<typeof configSchema>;
export type Config = z.infer<typeof configSchema>;

export function parseConfig(value: unknown, file: string): Config {
  const parsed = (file.endsWith(".json") ? jsonConfigSchema : configSchema).safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = fieldProblems(parsed.error).map((problem) => `${file}: ${problem}`);
  throw new Refusal(
    "INVALID_CONFIG",
    problems.join("\n"),
    `Mend ${file}, then run \`maestro trust\`. The fields are ${Object.keys(configSchema.shape).join(", ")}.`,
  );
}

/** One role's agent, with the defaults that hold for every kind of agent. */
export interface AgentSettings extends Omit<AgentInput, "agent"> {
  role: Role;
  agent: NonNullable<AgentInput["agent"]> | "command";
  timeoutMinutes: number;
}

export function agentSettings(config: Config, role: Role): AgentSettings {
  const own = config[role] ?? {};
  const followsBuilder = role === "simplifier" && !own.agent && !own.command;
  const given = followsBuilder ? { ...config.builder, thinking: undefined, ...own } : own;
  return {
    ...given,
    role,
    agent: given.command ? "command" : (given.agent ?? "pi"),
    timeoutMinutes: given.timeoutMinutes ?? 60,
  };
}
