import { readdirSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { profiles } from "../runners/acp/profiles.js";
import { readBytes } from "../store/files.js";

const isInstalled = (program: string) => !!which.sync(program, { nothrow: true });

/** By their names in the config, with the default first. */
export const installedAgents = (): string[] => [
  ...["pi"].filter(isInstalled),
  ...Object.entries(profiles).flatMap(([agent, { argv }]) => (isInstalled(argv[0]) ? agent : [])),
];

const textOf = (root: string, file: string) => readBytes(join(root, file))?.toString();

/** The command that most likely runs the project's tests. */
export function testCommand(root: string): string | undefined {
  const names = new Set(readdirSync(root));
  const holds = (file: string, pattern: RegExp) => pattern.test(textOf(root, file) ?? "");
  const packageManager = names.has("pnpm-lock.yaml")
    ? "pnpm"
    : names.has("yarn.lock")
      ? "yarn"
      : names.has("bun.lock")
        ? "bun run"
        : "npm";
  const candidates: [boolean, string][] = [
    // `npm init` writes a test script that only fails.
    [holds("package.json", /"test"\s*:\s*"(?!echo \\"Error: no test)/), `${packageManager} test`],
    [names.has("Cargo.toml"), "cargo test"],
    [names.has("go.mod"), "go test ./..."],
    [
      names.has("pytest.ini") || names.has("conftest.py") || holds("pyproject.toml", /pytest/),
      names.has("uv.lock") ? "uv run pytest" : "pytest",
    ],
    [names.has("pom.xml"), "mvn test"],
    [names.has("gradlew"), "./gradlew test"],
    [holds("Makefile", /^test\s*:/m), "make test"],
  ];
  return candidates.find(([fits]) => fits)?.[1];
}

const formatters = [
  // oxfmt reads Prettier's ignore file.
  {
    ignoreFile: ".prettierignore",
    config: /^(\.prettier|prettier\.config\.|\.oxfmtrc)/,
    dependency: /"(prettier|oxfmt)"\s*:/,
  },
  {
    ignoreFile: ".markdownlintignore",
    config: /^\.markdownlint/,
    dependency: /"markdownlint-cli"\s*:/,
  },
];

/** The ignore files of the formatters that the project uses, whether or not those files exist yet. */
export function formatterIgnoreFiles(root: string): string[] {
  const names = readdirSync(root);
  const manifest = textOf(root, "package.json") ?? "";
  return formatters
    .filter(
      ({ config, dependency }) =>
        dependency.test(manifest) || names.some((name) => config.test(name)),
    )
    .map(({ ignoreFile }) => ignoreFile);
}
