import { Pencil, Trash2 } from "lucide-react";
import type { Column, Row } from "../api/sql";
import { Button } from "../ui/Button";
import { Value } from "../ui/Value";
import { t } from "./words";

interface Props {
  columns: Column[];
  row: Row;
  isLocked: boolean;
  onEdit: () => void;
  onChange: (after: Row) => void;
  onDelete: () => void;
}

export function RowView({ columns, row, isLocked, onEdit, onChange, onDelete }: Props) {
  return (
    <tr onDoubleClick={isLocked ? undefined : onEdit}>
      {columns.map((column, at) => (
        <td key={column.name} className="mono">
          {column.type === "BOOLEAN" ? (
            <button
              type="button"
              role="switch"
              className="switch"
              aria-label={column.name}
              aria-checked={row[at] === "true"}
              disabled={isLocked}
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
        <Button look="quiet" icon={Pencil} label={t.editRow} disabled={isLocked} onClick={onEdit} />
        <Button look="quiet" icon={Trash2} label={t.deleteRow} disabled={isLocked} onClick={onDelete} />
      </td>
    </tr>
  );
}
