/** A user's value, in which NULL and empty text can be told from each other and from the word. */
export function Value({ text }: { text: string | null | undefined }) {
  if (text === undefined) return null;
  if (text === null || text === "") return <span className="absent">{text === null ? "NULL" : '""'}</span>;
  return <span title={text.length > 24 ? text.slice(0, 2000) : undefined}>{text}</span>;
}
