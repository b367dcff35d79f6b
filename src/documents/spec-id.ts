const SLUG_LENGTH = 48;

/** Lower-case ASCII words joined by dashes, with accents folded. Empty for a title without any. */
export function slugOf(title: string): string {
  const words = title
    .normalize("NFKD")
    .replace(/\p{M}|['’]/gu, "")
    .toLowerCase()
    .replaceAll("ß", "ss")
    .match(/[a-z0-9]+/g);
  return (words ?? []).join("-").slice(0, SLUG_LENGTH).replace(/-$/, "");
}

/** `YYYYMMDD-HHMMSS-slug`, in UTC. */
export function specIdOf(title: string, now: Date): string {
  const stamp = now.toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${stamp}-${slugOf(title) || "spec"}`;
}
