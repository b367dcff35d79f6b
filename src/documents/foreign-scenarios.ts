import { isBlank, withoutBold, type ForeignCriterion, type Section } from "./foreign-outline.js";

const SCENARIO =
  /^((?:Scenario|Szenario|Scénario|Escenario|Cenário|Scenariusz|Senaryo|Сценарий|シナリオ|场景|場景|情境|시나리오)(?: Outline)?(?: ?#?\d[\d.]*)?)\s*(?:[:：]|[–—-]\s|$)\s*(.*)$/isu;
const LABELLED = /^([^:：]{1,30}?)\s?[:：]\s*(.+)$/s;
const STEP = /^\s*[-*+]\s+\*\*[^*:：]+\*\*(?![:：])/;

/** OpenSpec gives each scenario a heading, under that of its requirement. */
export function findScenarios(sections: Section[], source: string[]): ForeignCriterion[] {
  return sections.flatMap((section, index) => {
    const { heading, parents, lines } = section;
    const pattern = isTranslatedScenario(section) ? LABELLED : SCENARIO;
    const [, name, title] = pattern.exec(withoutBold(heading?.title ?? "").normalize()) ?? [];
    if (!heading || !name) return [];

    const written = source[heading.number - 1] ?? "";
    const hasUnderline = !written.trimStart().startsWith("#") && lines[0]?.kind === "hidden";
    return {
      first: heading.number,
      last: heading.number + Number(hasUnderline),
      level: Math.max(heading.level, 2),
      title: title || name,
      body: written === heading.text ? [] : (written.match(/<!--.*/) ?? []),
      name,
      requirement: parents[0]?.heading,
      section,
      isEmpty: lines.every(isBlank) && !sections[index + 1]?.parents.includes(section),
    };
  });
}

/** The lines that name a scenario without being a heading, such as `**Scenario: Pay**`. */
export const nearScenarios = (sections: Section[]): number[] =>
  sections
    .flatMap(({ lines }) => lines)
    .filter(
      ({ kind, text }) =>
        kind === "text" && SCENARIO.test(withoutBold(text).replace(/^[#\s*+-]+/, "")),
    )
    .map(({ number }) => number);

/** In any language: "Word: title" under another such heading, and steps that lead with a bold word. */
function isTranslatedScenario({ heading, parents, lines }: Section): boolean {
  const steps = lines.filter((line) => line.kind === "text" && STEP.test(line.text));
  return (
    [heading, parents[0]?.heading].every(
      (each) => each && each.level > 2 && LABELLED.test(each.title),
    ) &&
    steps.length > 1 &&
    steps[0] === lines.find((line) => !isBlank(line))
  );
}
