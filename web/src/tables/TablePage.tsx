import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Plus, Table2 } from "lucide-react";
import { useRef, useState } from "react";
import { GrantsButton } from "../access/GrantsButton";
import { hasStatus, post, refresh } from "../api/client";
import { describeValues } from "../api/json";
import type { Posted } from "../api/schema";
import { getRows, type Row, rowsRoute } from "../api/sql";
import { Button } from "../ui/Button";
import { SearchBox } from "../ui/controls";
import { Empty, Failure, Loaded, NoMatch, Notice } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { PageHeader } from "../ui/layout";
import { common } from "../ui/words";
import { RowEditor } from "./RowEditor";
import { type Copy, RowView } from "./RowView";
import "./tables.css";
import { t } from "./words";

const ROWS_MAX = 500;

type Change = Posted<"/tables/{name}/rows">;

function copiesOf(rows: Row[]): (Copy | undefined)[] {
  const copies: (Copy | undefined)[] = [];
  for (const equals of Map.groupBy(rows.keys(), (at) => JSON.stringify(rows[at])).values()) {
    if (equals.length > 1) equals.forEach((at, place) => (copies[at] = { number: place + 1, count: equals.length }));
  }
  return copies;
}

export default function TablePage({ name }: { name: string }) {
  const [given, changeAddress] = useAddress();
  const search = given("search").trim();
  const grid = useRef<HTMLDivElement>(null);
  // The row as it read when editing began, which the server holds against the table. A new row has none.
  const [editing, setEditing] = useState<{ at?: number; before?: Row }>();
  const table = useQuery({
    queryKey: ["rows", name, search],
    queryFn: () => getRows(name, ROWS_MAX, search),
    placeholderData: keepPreviousData,
    enabled: !editing,
  });
  const [isBlank, setBlank] = useState(false);
  const stopEditing = () => {
    setBlank(false);
    setEditing(undefined);
    grid.current?.focus();
  };
  const write = useMutation({
    mutationFn: (change: Change) => post(rowsRoute(name), change),
    onSettled: async (_answer, error) => {
      if (error && !hasStatus(error, 409)) return;
      stopEditing();
      await refresh("rows", name);
    },
  });
  const submit = (change: Change) => {
    const hasNoValue = change.after?.every((value) => value === null) ?? false;
    setBlank(hasNoValue);
    if (!hasNoValue && !write.isPending) write.mutate(change);
  };
  const edit = (start: typeof editing) => {
    write.reset();
    setEditing(start);
  };
  const isLocked = editing !== undefined || table.data?.read_only !== false;
  const conflict = hasStatus(write.error, 409) ? write.variables : undefined;

  return (
    <>
      <PageHeader title={name} trail={[[common.tables, "/tables"]]}>
        {table.data && <GrantsButton table={name} />}
        {table.data?.read_only === false && (
          <Button look="primary" icon={Plus} disabled={isLocked} busy={write.isPending} onClick={() => edit({})}>
            {t.addRow}
          </Button>
        )}
      </PageHeader>
      {conflict ? (
        <Notice tone="bad">
          <p>{t.changed}</p>
          {conflict.after && <p>{t.yours(describeValues(conflict.after))}</p>}
        </Notice>
      ) : (
        <Failure error={isBlank ? new Error(t.blankRow) : write.error} />
      )}
      {table.data?.read_only && <Notice tone="idle">{t.readOnly}</Notice>}
      <section className="card">
        <fieldset className="toolbar" disabled={editing !== undefined}>
          <SearchBox label={common.searchRows} value={search} onChange={(text) => changeAddress({ search: text })} />
          {table.data?.truncated && <span className="muted">{t.cut(ROWS_MAX)}</span>}
        </fieldset>
        <Loaded query={table}>
          {({ columns, rows, read_only }) => {
            const copies = copiesOf(rows);
            const editor = editing && (
              <RowEditor
                key="editor"
                columns={columns}
                before={editing.before}
                onSave={(after) => submit({ before: editing.before, after })}
                onCancel={stopEditing}
              />
            );
            return (
              <div className="wide-table" ref={grid} tabIndex={0} role="group" aria-label={name}>
                <table className="roomy control-table">
                  <thead>
                    <tr>
                      {columns.map((column) => (
                        <th key={column.name}>
                          {column.name}
                          <small>{column.type.toLowerCase()}</small>
                        </th>
                      ))}
                      <th className="row-actions">
                        <span className="unseen">{common.actions}</span>
                      </th>
                    </tr>
                  </thead>
                  <tbody>
                    {editing?.at === undefined && editor}
                    {rows.map((row, at) =>
                      at === editing?.at ? (
                        editor
                      ) : (
                        <RowView
                          key={at}
                          columns={columns}
                          row={row}
                          copy={copies[at]}
                          isReadOnly={read_only}
                          isLocked={isLocked}
                          isBusy={write.isPending}
                          onEdit={() => edit({ at, before: row })}
                          onChange={(after) => submit({ before: row, after })}
                          onDelete={() => {
                            const question = copies[at] ? t.sureDeleteCopy : t.sureDelete;
                            if (confirm(question(describeValues(row)))) submit({ before: row });
                          }}
                        />
                      ),
                    )}
                  </tbody>
                </table>
                {rows.length === 0 && !editing && (search ? <NoMatch /> : <Empty icon={Table2} title={t.noRows} />)}
              </div>
            );
          }}
        </Loaded>
      </section>
    </>
  );
}
