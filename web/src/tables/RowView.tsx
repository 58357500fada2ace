import { Pencil, Trash2 } from "lucide-react";
import type { Column, Row } from "../api/sql";
import { Button } from "../ui/Button";
import { Value } from "../ui/Value";
import { t } from "./words";

/** Which of several equal rows it is. */
export interface Copy {
  number: number;
  count: number;
}

interface Props {
  columns: Column[];
  row: Row;
  copy?: Copy;
  isReadOnly: boolean;
  isLocked: boolean;
  /** A change is being written. */
  isBusy: boolean;
  onEdit: () => void;
  onChange: (after: Row) => void;
  onDelete: () => void;
}

export function RowView({ columns, row, copy, isReadOnly, isLocked, isBusy, onEdit, onChange, onDelete }: Props) {
  return (
    <tr onDoubleClick={isLocked || isBusy ? undefined : onEdit}>
      {columns.map((column, at) => (
        <td key={column.name} className="mono">
          {column.type === "BOOLEAN" && !isReadOnly ? (
            <button
              type="button"
              role="switch"
              className="switch"
              aria-label={column.name}
              aria-checked={row[at] === "true"}
              disabled={isLocked}
              aria-disabled={isBusy}
              onClick={() => onChange(row.with(at, String(row[at] !== "true")))}
              onDoubleClick={(event) => event.stopPropagation()}
            >
              <Value text={row[at]} />
            </button>
          ) : (
            <Value text={row[at]} />
          )}
        </td>
      ))}
      <td className="row-actions">
        {copy && (
          <span className="copy" title={t.copyHelp}>
            {t.copy(copy.number, copy.count)}
          </span>
        )}
        {!isReadOnly && (
          <>
            <Button look="quiet" icon={Pencil} label={t.editRow} disabled={isLocked} busy={isBusy} onClick={onEdit} />
            <Button
              look="quiet"
              icon={Trash2}
              label={t.deleteRow}
              disabled={isLocked}
              busy={isBusy}
              onClick={onDelete}
            />
          </>
        )}
      </td>
    </tr>
  );
}
