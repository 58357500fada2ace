import { useEffect, useEffectEvent, useState } from "react";
import type { Cell } from "../api/workspace";
import { codeOf } from "./cellText";

/** The key follows a cell when it moves, and with it go its editor's history and its output. */
export interface KeyedCell extends Cell {
  key: number;
}

/** A move or a deletion: the cell, and where it stood. */
interface Step {
  kind: "move" | "delete";
  cell: KeyedCell;
  from: number;
  isTypedOver?: boolean;
}

let lastKey = 0;

function keyed(cell: Cell = { title: "", text: "" }): KeyedCell {
  return { ...cell, key: ++lastKey };
}

function plain(cells: KeyedCell[]): Cell[] {
  return cells.map(({ title, text }) => ({ title, text }));
}

// Cells that come from the server or another tab keep the keys of those with the same code.
function recognise(given: Cell[], known: KeyedCell[]): KeyedCell[] {
  const unclaimed = Map.groupBy(known, ({ text }) => codeOf(text));
  return (given.length > 0 ? given : [{ title: "", text: "" }]).map((cell) => {
    const key = unclaimed.get(codeOf(cell.text))?.shift()?.key;
    return key === undefined ? keyed(cell) : { ...cell, key };
  });
}

/** A notebook's cells and the edits of them. Ctrl+Z takes back a move or a deletion, and changes no cell's code. */
export function useCells(given: Cell[], onChange: (cells: Cell[]) => void) {
  const givenText = JSON.stringify(given);
  const [state, setState] = useState(() => ({ givenText, cells: recognise(given, []), steps: [] as Step[] }));
  const { cells, steps } = state;
  if (state.givenText !== givenText) {
    const next = recognise(given, cells);
    // Saving changes no code, so the steps still apply. After anything else they may not.
    const codes = (list: Cell[]) => JSON.stringify(list.map(({ text }) => codeOf(text)).filter(Boolean));
    setState({ givenText, cells: next, steps: codes(next) === codes(cells) ? steps : [] });
  }
  const change = (changed: KeyedCell[], nextSteps = steps) => {
    const next = changed.length > 0 ? changed : [keyed()];
    setState({ givenText: JSON.stringify(plain(next)), cells: next, steps: nextSteps });
    onChange(plain(next));
  };
  const without = ({ key }: KeyedCell) => cells.filter((cell) => cell.key !== key);
  const lastStep = steps.at(-1);
  const undo = () => {
    if (!lastStep) return;
    const { cell, from, kind } = lastStep;
    const current = cells.find(({ key }) => key === cell.key) ?? cell;
    const isStandIn = kind === "delete" && cells.length === 1 && cells[0]?.text === "" && cells[0].title === "";
    change(isStandIn ? [current] : without(cell).toSpliced(from, 0, current), steps.slice(0, -1));
  };

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";
    if (!isUndo || !lastStep || !(event.target instanceof Element)) return;
    // What was typed since then is the editor's to take back.
    if (event.target.closest(lastStep.isTypedOver ? "input, dialog, .code" : "input, dialog")) return;
    event.preventDefault();
    event.stopPropagation();
    undo();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    addEventListener("keydown", listener, true);
    return () => removeEventListener("keydown", listener, true);
  }, []);

  return {
    cells,
    lastStep,
    undo,
    add: () => change([...cells, keyed()]),
    edit: (cell: KeyedCell) =>
      change(
        cells.map((each) => (each.key === cell.key ? cell : each)),
        steps.map((step) => ({ ...step, isTypedOver: true })),
      ),
    move: (cell: KeyedCell, to: number) =>
      change(without(cell).toSpliced(to, 0, cell), [...steps, { kind: "move", cell, from: cells.indexOf(cell) }]),
    remove: (cell: KeyedCell) => change(without(cell), [...steps, { kind: "delete", cell, from: cells.indexOf(cell) }]),
  };
}

export type Cells = ReturnType<typeof useCells>;
