import { defineConfig } from "vitest/config";

// vitest only drives the scenarios, one at a time, and cleans up after them. They assert nothing.
export default defineConfig({
  test: {
    include: ["bench/*.bench.ts"],
    globalSetup: "test/support/global-setup.ts",
    fileParallelism: false,
    reporters: [
      {
        onTestCaseResult: (scenario) =>
          scenario.result().errors?.forEach(({ stack }) => console.error(stack)),
      },
    ],
    testTimeout: 1_800_000,
    hookTimeout: 600_000,
  },
});
