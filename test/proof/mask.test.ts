import { expect, test } from "vitest";
import { maskFor } from "../../src/process/mask.js";

const mask = maskFor(
  { HOME: "/root", NPM_TOKEN: "a+b(c)d$&", USE_AUTH: "true", CITY: "Lisbon" },
  "/app",
);

test.each([
  ["at /app/src/a.js:3, in /app.", "at src/a.js:3, in .."],
  ["/root/.cache and /root", "~/.cache and ~"],
  [
    "src/app/page.ts, /apple, /app.js and /app-two",
    "src/app/page.ts, /apple, /app.js and /app-two",
  ],
  ["a+b(c)d$& or a%2Bb(c)d%24%26", "[masked NPM_TOKEN] or [masked NPM_TOKEN]"],
  ["true in Lisbon", "true in Lisbon"],
])("%j is committed as %j", (text, masked) => {
  expect(mask(text)).toBe(masked);
});
