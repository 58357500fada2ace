import { CircleSlash2 } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import type { Row, Table } from "../api/sql";
import { Button } from "../ui/Button";
import { Value } from "../ui/Value";
import { common } from "../ui/words";
import { t } from "./words";

interface Props {
  columns: Table["columns"];
  before?: Row;
  onSave: (after: Row) => void;
  onCancel: () => void;
}

export function RowEditor({ columns, before, onSave, onCancel }: Props) {
  const [row, setRow] = useState<Row>(before ?? columns.map(() => null));
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.nativeEvent.isComposing) return; // These keys then belong to the input method.
    if (event.key === "Escape") onCancel();
    if (event.key === "Enter" && !event.shiftKey && event.target instanceof HTMLTextAreaElement) {
      event.preventDefault();
      onSave(row);
    }
  };
  const control = (column: Table["columns"][number], at: number) => {
    const shared = {
      "aria-label": column.name,
      autoFocus: column === columns.find((each) => each.editable),
      value: row[at] ?? "",
      onChange: ({ target: { value } }: { target: { value: string } }) =>
        setRow(row.with(at, value === "" && (!before || column.type !== "STRING") ? null : value)),
    };
    if (column.type === "BOOLEAN") {
      return (
        <select {...shared}>
          <option value="">{before ? "NULL" : ""}</option>
          <option>true</option>
          <option>false</option>
        </select>
      );
    }
    // Not an input, which would drop a value's line breaks.
    return (
      <>
        <textarea {...shared} rows={1} className="mono" placeholder={before && row[at] === null ? "NULL" : ""} />
        {before && column.nullable && column.type === "STRING" && (
          <Button
            look="quiet"
            icon={CircleSlash2}
            label={t.setNull(column.name)}
            onClick={() => setRow(row.with(at, null))}
          />
        )}
      </>
    );
  };
  return (
    <tr className="editing" onKeyDown={onKeyDown}>
      {columns.map((column, at) => (
        <td key={column.name}>
          <div className="cell-editor">{column.editable ? control(column, at) : <Value text={before?.[at]} />}</div>
        </td>
      ))}
      <td className="row-actions">
        <Button look="primary" onClick={() => onSave(row)}>
          {common.save}
        </Button>{" "}
        <Button look="quiet" onClick={onCancel}>
          {common.cancel}
        </Button>
      </td>
    </tr>
  );
}
