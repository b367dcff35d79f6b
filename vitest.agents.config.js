import { defineConfig } from "vitest/config";
import base from "./vitest.config.js";

// For `npm run test:agents`, which installs the programs that these tests drive.
export default defineConfig({
  test: { ...base.test, include: ["test/agents/*.test.ts"], exclude: [], testTimeout: 180_000 },
});
