import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";

const ROW_HEIGHT = 38; // As --row in the style sheet.

/** The rows of a long table that are in view, and the room that the others would take. */
export function useVisibleRows(count: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const items = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
    initialRect: { width: 0, height: 600 },
  }).getVirtualItems();
  const first = items[0]?.index ?? 0;
  return { scroller, first, positions: items.map((item) => item.index), after: count - first - items.length };
}

export function Spacer({ rows }: { rows: number }) {
  return rows > 0 && <tr aria-hidden style={{ height: rows * ROW_HEIGHT }} />;
}

/** Wide enough for most of the given texts, in a table whose layout is fixed. */
export function columnWidth(texts: (string | null | undefined)[]): number {
  const longest = Math.max(...texts.map((text) => (text ?? "NULL").replace(/[\u2e80-\uffff]/g, "mm").length));
  return Math.min(Math.max(longest, 5), 44) * 8 + 34;
}
