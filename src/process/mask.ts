const SECRET_NAME =
  /KEY|TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|PRIVATE|COOKIE|WEBHOOK|SIGNATURE|(^|_)(AUTH|AUTHORIZATION|PASS|PAT|DSN|JWT|SALT)$|_PWD$/i;
const SECRET_VALUE = /^(sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|eyJ|-----BEGIN)/;
const URL_PASSWORD = /:\/\/[^/:@\s]*:([^/\s]+)@/;

/** Shorter values, such as `1` or `true`, are switches. Masking them would shred the text. */
const SHORTEST_SECRET = 6;

export type Mask = (text: string) => string;

/** The name of each secret-looking variable, by every form in which its value may be printed. */
export function secretsOf(env: NodeJS.ProcessEnv): Map<string, string> {
  const secrets = new Map<string, string>();
  for (const [name, value = ""] of Object.entries(env)) {
    const isSecret = SECRET_NAME.test(name) || SECRET_VALUE.test(value);
    // Runners indent the lines of a value, quote it as JSON, or put it in a URL.
    const forms = isSecret
      ? [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value), ...value.split("\n")]
      : [];
    for (const form of [...forms, URL_PASSWORD.exec(value)?.[1] ?? ""]) {
      if (form.trim().length >= SHORTEST_SECRET) secrets.set(form.trim(), name);
    }
  }
  return secrets;
}

/** Hides the values of secret-looking variables, and this machine's folders, from text that is committed. */
export function maskFor(env: NodeJS.ProcessEnv, root: string): Mask {
  const secrets = secretsOf(env);
  const secret = new RegExp(
    [...secrets.keys()]
      .toSorted((a, b) => b.length - a.length)
      .map(literal)
      .join("|") || "(?!)",
    "g",
  );
  // Only a whole path counts: a project in /app must not change "src/app/page.ts" or "/apple".
  const folder = (path = "/") =>
    new RegExp(path === "/" ? "(?!)" : `(?<![\\w.-])${literal(path)}(?![\\w-]|\\.\\w)(/?)`, "g");
  const [inRoot, inHome] = [folder(root), folder(env.HOME || undefined)];
  return (text) =>
    text
      .replace(secret, (value) => `[masked ${secrets.get(value)}]`)
      .replace(inRoot, (_, slash) => (slash ? "" : "."))
      .replace(inHome, "~$1");
}

const literal = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
