import { ArrowDown, ArrowUp } from "lucide-react";
import { type MouseEvent, useState } from "react";
import { Link, useLocation } from "wouter";
import { columnNames, columnsOf } from "../api/json";
import type { Iteration } from "../api/runs";
import { partsOf, translate } from "../messages/translate";
import { formatClock, formatSpan, formatTime } from "../ui/format";
import { State } from "../ui/State";
import { Value } from "../ui/Value";
import { columnWidth } from "../ui/virtual";
import { common } from "../ui/words";
import type { Selection } from "./useSelection";
import { t } from "./words";

interface ValueColumn {
  name: string;
  width: number;
}

// In pixels. The error takes the rest.
const widths = { tick: 44, index: 68, state: 150, started: 84, duration: 100, attempts: 84, error: 130 };

export function tableWidth(columns: ValueColumn[]): number {
  return [...Object.values(widths), ...columns.map((column) => column.width)].reduce((sum, width) => sum + width);
}

/** The columns of every row seen so far. Each keeps its first width, so that scrolling moves nothing sideways. */
export function useValueColumns(iterations: Iteration[]): ValueColumn[] {
  const [columns, setColumns] = useState<ValueColumn[]>([]);
  const inputs = iterations.map((each) => each.input);
  const added = columnNames(inputs)
    .filter((name) => !columns.some((column) => column.name === name))
    .map((name) => ({ name, width: columnWidth([name, ...inputs.map((input) => columnsOf(input).get(name))]) }));
  if (added.length > 0) setColumns([...columns, ...added]);
  return columns;
}

interface HeadProps {
  columns: ValueColumn[];
  sort: string;
  isDescending: boolean;
  selection: Selection;
  onSort: (order: { sort: string; descending: string }) => void;
}

export function IterationHead({ columns, sort, isDescending, selection, onSort }: HeadProps) {
  const Arrow = isDescending ? ArrowDown : ArrowUp;
  const hasSelected = selection.selected.size > 0;
  const direction = isDescending ? "descending" : "ascending";
  const heading = (id: string, label: string, width: number, className?: string) => (
    <th key={id} style={{ width }} className={className} aria-sort={id === sort ? direction : undefined}>
      <button
        type="button"
        className="sort"
        onClick={() => onSort({ sort: id, descending: id === sort && !isDescending ? "true" : "" })}
      >
        {label}
        {id === sort && <Arrow aria-hidden />}
      </button>
    </th>
  );
  return (
    <thead>
      <tr>
        <th className="tick" style={{ width: widths.tick }}>
          <input
            type="checkbox"
            aria-label={t.selectAll}
            title={t.selectAll}
            checked={hasSelected}
            disabled={!hasSelected && !selection.selectAll}
            onChange={hasSelected ? selection.clear : selection.selectAll}
          />
        </th>
        {heading("", "#", widths.index)}
        {heading("state", common.state, widths.state, "held")}
        {columns.map(({ name, width }) => heading(`input.${name}`, name, width))}
        {heading("start_time", common.started, widths.started)}
        {heading("duration", common.duration, widths.duration, "number")}
        {heading("attempts", t.attempts, widths.attempts, "number")}
        <th>{t.error}</th>
      </tr>
    </thead>
  );
}

interface RowProps {
  position: number;
  iteration: Iteration;
  columns: ValueColumn[];
  href: string;
  isSelected: boolean;
  onToggle: () => void;
}

export function IterationRow({ position, iteration, columns, href, isSelected, onToggle }: RowProps) {
  const [, navigate] = useLocation();
  const values = columnsOf(iteration.input);
  const { message, code } = partsOf(iteration.error ?? "");
  const open = ({ target }: MouseEvent) => {
    const isOnControl = target instanceof Element && target.closest("a, .tick");
    if (!isOnControl && getSelection()?.isCollapsed !== false) navigate(href);
  };
  return (
    <tr aria-rowindex={position + 2} className={isSelected ? "opens selected" : "opens"} onClick={open}>
      <td className="tick">
        <input type="checkbox" aria-label={t.select(iteration.index)} checked={isSelected} onChange={onToggle} />
      </td>
      <td>
        <Link href={href} aria-label={t.iteration(iteration.index)}>
          {iteration.index}
        </Link>
      </td>
      <td className="held">
        <State state={iteration.state} />
      </td>
      {columns.map(({ name }) => (
        <td key={name} className="mono">
          <Value text={values.get(name)} />
        </td>
      ))}
      <td className="muted" title={formatTime(iteration.start_time)}>
        {formatClock(iteration.start_time)}
      </td>
      <td className="number">{iteration.end_time || iteration.state === "RUNNING" ? formatSpan(iteration) : "–"}</td>
      <td className="number">{iteration.attempts}</td>
      <td className="muted" title={iteration.error ?? undefined}>
        {translate(message, code)}
      </td>
    </tr>
  );
}
