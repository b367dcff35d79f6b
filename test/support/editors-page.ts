import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "./sandbox.js";

/** The first example in this language on the editors' page, so that tests use what readers copy. */
export const editorSetUp = (language) =>
  readFileSync(join(REPOSITORY, "docs/editors.md"), "utf8")
    .split(`\`\`\`${language}\n`)[1]
    .split("```")[0];
