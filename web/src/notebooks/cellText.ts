// What a cell's text says of itself.
const magic = /^\s*%(python|py|sql|md-sandbox|md|run|pip|sh|fs|scala|r|skip)\b/i;

/** In lower case, as its magic or else the notebook names it. */
export function languageOf(text: string, notebookLanguage: string): string {
  const name = (magic.exec(text)?.[1] ?? notebookLanguage).toLowerCase();
  return name === "py" ? "python" : name === "md-sandbox" ? "md" : name;
}

/** Without the magic and the blanks around it, which saving may change. */
export function codeOf(text: string): string {
  return text.replace(magic, "").trim();
}

/** The server counts a cell's lines from its first that is not blank. */
export function leadingBlankLines(text: string): number {
  return text.slice(0, text.length - text.trimStart().length).split("\n").length - 1;
}

/** A part of a cell as a cell in the same language, and how many of its counted lines that adds. */
export function asCell(part: string, cellText: string): { text: string; addedLines: number } {
  const name = magic.test(part) ? undefined : magic.exec(cellText)?.[0].trim();
  if (name === undefined) return { text: part, addedLines: -leadingBlankLines(part) };
  return { text: `${name}\n${part}`, addedLines: 1 };
}
