import { hasBoldLead, indentOf, listsOf, type Item, type List } from "./foreign-lists.js";
import { isBlank, withoutBold, type ForeignCriterion, type Section } from "./foreign-outline.js";
import { oneLine, shorten } from "./text.js";

const TITLE_LENGTH = 120;

/** "Acceptance Criteria" and "Acceptance Scenarios", as the common translations of the templates have them. */
const ACCEPTANCE = [
  "acceptance (?:criteri(?:a|on)|scenarios?)",
  "(?:akzeptanz|abnahme)-?(?:kriterien|szenarien)",
  "(?:critères|scénarios) d['’]acceptation",
  "(?:criterios|escenarios) de aceptación",
  "(?:critérios|cenários) de aceit(?:ação|e)",
  "(?:criteri|scenari) di accettazione",
  "acceptatie(?:criteria|scenario['’]s)",
  "(?:критерии|сценарии) при[её]мки",
  "受け?入れ?(?:基準|条件|シナリオ)",
  "[验驗]收(?:标准|標準|条件|條件|场景|場景|情境)",
  "(?:인수|수용|수락|승인) ?(?:기준|조건|시나리오)",
];
const LABEL = new RegExp(
  `^[^\\p{L}]{0,12}(?:${ACCEPTANCE.join("|")})[\\s*_]*(?:[(（][^)）]*[)）])?[\\s*_:：]*$`,
  "iu",
);
const isLabel = (text: string) => LABEL.test(text.slice(0, 200).normalize());

/** The keywords of EARS and Gherkin, which most translations keep. */
const KEYWORDS = /\bSHALL\b|\b(?:WHEN|IF|GIVEN)\b.*THEN\b|\*\*Given\*\*.*\*\*Then\*\*/su;

/** Spec Kit and Kiro list the criteria of each numbered story or requirement, under a label. */
export function findListedCriteria(
  sections: Section[],
  source: string[],
  scenarios: ReadonlySet<Section>,
): ForeignCriterion[] {
  // An unlabelled list in a scenario holds that scenario's steps.
  const candidatesOf = (section: Section) =>
    listsOf(section, isLabel).filter(
      ({ labels }) => !scenarios.has(section) || labels.some(isLabel),
    );
  const lists = new Map(sections.map((section) => [section, candidatesOf(section)]));
  const labelled = new Map(sections.map((each) => [each, labelledLists(each, lists.get(each))]));
  const hasLabels = [...labelled.values()].some((each) => each.length > 0);

  return sections.flatMap((section) => {
    const { heading } = section;
    const [own = [], named = []] = [lists.get(section), labelled.get(section)];
    // Among labelled lists, one whose label is missing or mistyped must at least have the keywords.
    const chosen =
      named.length > 0
        ? named
        : listsByShape(section, own).filter(
            (list) => !hasLabels || (list.isNumbered && hasKeywords(list)),
          );
    const requirement = [section, ...section.parents].find(
      (each) => !isLabel(each.heading?.title ?? "") && (named.length > 0 || isRequirement(each)),
    )?.heading;
    const level = Math.min(Math.max(heading?.level ?? 2, 2) + 1, 6);
    return chosen.flatMap(({ items }) =>
      items.map((item, index) => ({
        first: item.lines[0]?.number ?? 0,
        last: item.lines.at(-1)?.number ?? 0,
        level,
        title: titleOf(item),
        body: bodyOf(item, source),
        name: `item ${/\d+(\.\d+)*/.exec(item.marker)?.[0] ?? index + 1}`,
        requirement,
        section,
        isEmpty: false,
      })),
    );
  });
}

/** The first list after a label, and those that go on from it. A heading's label reaches its subsections. */
function labelledLists({ heading, parents, lines }: Section, lists: List[] = []): List[] {
  let isDue = isLabel(heading?.title ?? "");
  const isInside = parents.some((parent) => isLabel(parent.heading?.title ?? ""));
  let hasBegun = isInside;
  return lists.filter((list) => {
    const [first] = list.items;
    const goesOn = Number.parseInt(first?.marker ?? "", 10) > 1;
    const isTaken =
      isDue ||
      list.labels.some(isLabel) ||
      (hasBegun && (goesOn || hasKeywords(list))) ||
      (isInside && list.isNumbered && first?.lines[0] === lines.find((line) => !isBlank(line)));
    isDue = false;
    hasBegun ||= isTaken;
    return isTaken;
  });
}

/**
 * Where no label is in a known language, the templates' shape tells: under a numbered heading, a
 * list with the keywords, or the numbered list that follows a story and a label.
 */
function listsByShape(section: Section, lists: List[]): List[] {
  const requirement = [section, section.parents[0]].find(isRequirement);
  if (!requirement) return [];
  const withKeywords = lists.filter(hasKeywords);
  if (withKeywords.length > 0 || !requirement.lines.some(hasBoldLead)) return withKeywords;

  const numbered = lists.filter(({ isNumbered }) => isNumbered);
  // Kiro's label is the heading below the story. Spec Kit's is a line, and its three keywords are bold.
  return requirement === section
    ? numbered.filter(({ items }) => items.every((item) => textOf(item).split("**").length > 4))
    : numbered.slice(0, section.heading?.level === 4 ? 1 : 0);
}

const isRequirement = (section: Section | undefined) =>
  !!section?.heading && section.heading.level > 1 && /^\D{0,40}\p{Nd}/u.test(section.heading.title);

const hasKeywords = ({ items }: List) =>
  items.filter((item) => KEYWORDS.test(textOf(item).slice(0, 2000))).length * 2 > items.length;

const textOf = ({ lines, offset }: Item) =>
  lines
    .map(({ text }) => text)
    .join("\n")
    .slice(offset);

/** An id of the author's own at the start of an item, which would be read as a mistyped heading. */
const OWN_ID =
  /^((?:\[.\]\s+)?)([*_]{0,3}AC[ #_-]{0,3}\d[\d.]*?[*_]{0,3})\s?[:：.)–—-](?!\d)([*_]{0,3})/i;

/** The start of the item's first paragraph. */
function titleOf(item: Item): string {
  const [paragraph = ""] = textOf(item).split(/\n\s*(?:\n|[-*+] |\d+[.)] |```|~~~|\|)/);
  const words = oneLine(withoutBold(paragraph.replace(OWN_ID, "").replace(/^\[.\]\s+/, "")));
  const title = shorten(words || oneLine(paragraph), TITLE_LENGTH);
  if (!title.endsWith("…") || title === words) return title;
  // Neither a word nor a code span is cut in two.
  const whole = title.replace(/[\s,]+\S{0,20}…$/, "…");
  return whole.split("`").length % 2 === 0 ? whole.replace(/\s*`[^`]*$/, "…") : whole;
}

/** The item as it was written, comments included, less its marker and the indent under it. */
function bodyOf({ lines, offset }: Item, source: string[]): string[] {
  const indent = lines
    .slice(1)
    .filter((line) => !isBlank(line) && (line.kind !== "text" || indentOf(line) > 0))
    .reduce((least, line) => Math.min(least, indentOf(line)), offset);
  const margin = new RegExp(indent > 0 ? `^(?:\\t| {1,${indent}})` : "^");
  const [first = "", ...rest] = lines.map(({ number }) => source[number - 1] ?? "");
  const marker = lines[0]?.text.slice(0, offset).trimEnd() ?? "";
  return [
    first.replace(marker, "").trimStart().replace(OWN_ID, "$1($2$3)"),
    ...rest.map((line) => line.replace(margin, "")),
  ];
}
