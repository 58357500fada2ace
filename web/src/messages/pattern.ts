/**
 * A message as the server words it, and its Japanese. `{0}` stands for a part that varies, which is kept as it is.
 * In the Japanese, `[0]` is such a part that is a message itself.
 */
export type Pattern = [english: string, japanese: string];

/** The messages and hints of each code. */
export type Catalog = Record<string, Pattern[]>;

const expressions = new Map<string, RegExp>();

function expressionOf(english: string): RegExp {
  const literal = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const expression =
    expressions.get(english) ??
    new RegExp(
      `^${english
        .split(/\{\d\}/)
        .map(literal)
        .join("([^]*?)")}$`,
    );
  expressions.set(english, expression);
  return expression;
}

/** By the first pattern that fits, if one does. */
export function applyFirst(patterns: Pattern[], text: string, inner: (part: string) => string): string | undefined {
  for (const [english, japanese] of patterns) {
    const parts = expressionOf(english).exec(text)?.slice(1);
    if (!parts) continue;
    return japanese.replace(/[{[](\d)[}\]]/g, (slot, at: string) => {
      const part = parts[Number(at)] ?? "";
      return slot.startsWith("[") ? inner(part) : part;
    });
  }
  return undefined;
}
