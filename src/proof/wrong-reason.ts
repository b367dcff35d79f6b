import { spawnSync } from "node:child_process";
import { extname } from "node:path";
import type { Loader } from "esbuild";
import type { PlannedFile } from "./breakage.js";

/** How toolchains say that code never got to run. */
const COMPILE_ERRORS = [
  // JavaScript, TypeScript and their bundlers; Python; Ruby
  /^[\s#E>|]*(?:\w+: |Uncaught )?(?:SyntaxError|IndentationError|TabError|ImportError|ModuleNotFoundError)(?: \[\w+\])?:/,
  /\bERR_(?:MODULE_NOT_FOUND|UNSUPPORTED_DIR_IMPORT|INVALID_TYPESCRIPT_SYNTAX|INVALID_PACKAGE_CONFIG)\b|Cannot find (?:module|package) ['"]/,
  /\berror TS\d+:|Transform failed with \d+ error|\[PARSE_ERROR\]|RollupError: |Failed to (?:resolve import|parse source|load url)|✘ \[ERROR\]/,
  /\((?:LoadError|SyntaxError)\)|^\s*(?:LoadError|SyntaxError):?$/,
  // C, C++, Swift, Java, and their linkers and makefiles
  /^\S+\.(?:[ch](?:c|h|pp|xx)?|mm?|swift|java|zig):\d+(?::\d+)?: (?:fatal )?error: (?!-\[|\S+ : XCT)/,
  /undefined reference to|ld returned \d exit|linker command failed|No rule to make target|\*\*\* missing separator/,
  // Rust, Go, C#, Kotlin, Maven, Elixir
  /^error\[E\d+\]|^error: could not compile|\[(?:build|setup) failed\]|^\S+\.go:\d+:\d+: /,
  /\berror CS\d+:|^e: .*\.kts?\b|COMPILATION ERROR|Compilation failed|\((?:CompileError|TokenMissingError)\)/,
  // Shell, PHP, Perl
  /: (?:line )?\d+: [Ss]yntax error|Parse error: |syntax error at .* line \d+/,
];

/** `JSON.parse` throws SyntaxError at run time, which is a real failure. */
const RUNTIME_JSON = /SyntaxError.*(?:\bin JSON\b|JSON input|valid JSON|after JSON)/;

/** In JavaScript a SyntaxError that is not worded like the engine's was thrown by the product. */
const THROWN_IN_JS =
  /SyntaxError(?!.*(?:Unexpected|Invalid|[Mm]issing|Illegal|Unterminated|declar|export|import|await|reserved|\(\d+:\d+\)))/;

const compileErrorsIn = (output: string) =>
  output
    .split("\n")
    .map((line) => line.slice(0, 500))
    .filter(
      (line) => COMPILE_ERRORS.some((pattern) => pattern.test(line)) && !RUNTIME_JSON.test(line),
    );

/** A compile, syntax or import error in the red run's output that the green run's lacks. */
export function newCompileError(
  green: string,
  red: string,
  files: PlannedFile[],
): string | undefined {
  const isJavaScript = files.every(({ path }) => loaders[extname(path)]);
  const shape = (line: string) => line.trim().replace(/\d+/g, "0");
  const expected = new Set(compileErrorsIn(green).map(shape));
  return compileErrorsIn(red)
    .find((line) => !expected.has(shape(line)) && !(isJavaScript && THROWN_IN_JS.test(line)))
    ?.trim();
}

const loaders: Record<string, Loader> = {
  ".js": "jsx",
  ".mjs": "js",
  ".cjs": "js",
  ".jsx": "jsx",
  ".ts": "ts",
  ".mts": "ts",
  ".cts": "ts",
  ".tsx": "tsx",
  ".json": "json",
};

/** These read the source on their input, and only parse it. */
const parsers: Record<string, string[]> = {
  ".py": ["python3", "-I", "-c", "import ast, sys; ast.parse(sys.stdin.buffer.read())"],
  ".sh": ["bash", "-n"],
  ".rb": ["ruby", "-c"],
};

/** Undefined where there is no parser for the file. */
async function parses(
  path: string,
  bytes: Buffer,
  env: NodeJS.ProcessEnv,
): Promise<boolean | undefined> {
  const [loader, [program, ...args] = []] = [loaders[extname(path)], parsers[extname(path)]];
  if (loader)
    return (await import("esbuild")).transform(bytes, { loader, logLevel: "silent" }).then(
      () => true,
      () => false,
    );
  const { status } = program
    ? spawnSync(program, args, { input: bytes, env, timeout: 10_000 })
    : { status: null };
  return status === null ? undefined : status === 0;
}

/** A file that parses before the breakage and not under it. This holds even if a test hides the error. */
export async function unparsableFile(
  files: PlannedFile[],
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  for (const { path, original, broken } of files) {
    if (!broken || (await parses(path, broken, env)) !== false) continue;
    if (await parses(path, original ?? Buffer.from(path.endsWith(".json") ? "0" : ""), env))
      return path;
  }
  return undefined;
}
