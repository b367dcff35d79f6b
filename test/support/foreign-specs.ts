const wordsOf = (text) => text.toLowerCase().match(/\p{L}+/gu) ?? [];

/** The words that a draft has fewer times than its source. */
export function lostWords(source, draft) {
  const left = Map.groupBy(wordsOf(draft), (word) => word);
  return wordsOf(source).filter((word) => !left.get(word)?.pop());
}
