/** One word for a POSIX shell, whatever the text holds. */
export const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
