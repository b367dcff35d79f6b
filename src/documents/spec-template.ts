import { oneLine } from "./text.js";

/** A criterion that still holds one of these is not ready for approval. */
export const placeholders = {
  title: "<one thing that must be true>",
  probe: "<how to see it>",
  expected: "<what the probe sees, with real values>",
  breakage: "<a small, realistic fault that the probe must catch>",
};

export const criteriaGuide = `## Acceptance criteria

<!--
Each criterion proves ONE thing. If its title needs an "and", write two. Give each distinct error
behaviour its own. Number them AC1, AC2, and so on.

Maestro runs the probe three times: it must pass, fail under the breakage, and pass again.

Probe      Nothing but one code span or fenced block is FIXED: exactly that command runs, and only
           its exit code is judged. Prose is never run: each agent writes a command for it.
           The word "manual" means that you accept an observation.
Breakage   The mistake that you fear. Leave it out, and the agents choose one.
Fails by   Add "Fails by: compile" where a compile or import error is the right failure.

For example:

### AC1: Totals include tax

- **Probe**: \`node --test test/total.test.js\`
- **Expected result**: 100 at 20% gives 120
- **Breakage**: leave the tax out of the sum
-->`;

export const specTemplate = (title: string): string => `# ${oneLine(title)}

## Goal

<!-- One small change that can be undone: who needs it, and why. -->

## Scope

<!-- What may change, and what must stay as it is. -->

${criteriaGuide}

### AC1: ${placeholders.title}

- **Probe**: ${placeholders.probe}
- **Expected result**: ${placeholders.expected}
- **Breakage**: ${placeholders.breakage}
`;
