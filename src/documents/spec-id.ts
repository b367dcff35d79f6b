const SLUG_LENGTH = 48;

/** Latin letters that are not a plain one with an accent, and so do not decompose. */
const FOLDED: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ı: "i",
};

/** Lower-case ASCII words joined by dashes, with accents folded. Empty for a title without any. */
export function slugOf(title: string): string {
  const words = title
    .normalize("NFKD")
    .replace(/\p{M}|['’]/gu, "")
    .toLowerCase()
    .replace(/\P{ASCII}/gu, (letter) => FOLDED[letter] ?? letter)
    .match(/[a-z0-9]+/g);
  return (words ?? []).join("-").slice(0, SLUG_LENGTH).replace(/-$/, "");
}

/** `YYYYMMDD-HHMMSS-slug`, in UTC. */
export function specIdOf(title: string, now: Date): string {
  const stamp = now.toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${stamp}-${slugOf(title) || "spec"}`;
}
