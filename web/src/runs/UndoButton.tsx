import { useMutation, useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { useState } from "react";
import { OWN, post } from "../api/client";
import { hasEnded, type Run } from "../api/runs";
import type { Answer, Posted } from "../api/schema";
import { useSession } from "../shell/session";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Failure, Loaded, Notice } from "../ui/feedback";
import { common } from "../ui/words";
import { t } from "./words";

type Part = Pick<Posted<"/runs/{run_id}/undo">, "task" | "iteration">;
type Changes = Answer<"/runs/{run_id}/undo", "post">;

function TableLines({ tables }: Pick<Changes, "tables">) {
  if (tables.length === 0) return <p>{t.nothingToUndo}</p>;
  return (
    <ul className="stack">
      {tables.map(({ table, rows_to_remove, rows_to_restore, obstacle }) => (
        <li className="card" key={table}>
          <div className="toolbar spread">
            <strong className="clip">{table}</strong>
            {obstacle === null && (
              <span className="muted">
                {t.rowsToRemove(rows_to_remove ?? 0)} · {t.rowsToRestore(rows_to_restore ?? 0)}
              </span>
            )}
          </div>
          {obstacle !== null && <Notice tone="warn">{obstacle}</Notice>}
        </li>
      ))}
    </ul>
  );
}

function UndoDialog({ runId, part, onClose }: { runId: number; part: Part; onClose: () => void }) {
  const route = `${OWN}/runs/${runId}/undo`;
  const preview = useQuery({
    queryKey: ["undo", runId, part],
    queryFn: () => post<Changes>(route, { ...part, dry_run: true }),
    gcTime: 0,
  });
  const undo = useMutation({ mutationFn: () => post<Changes>(route, part) });
  const tables = preview.data?.tables ?? [];
  return (
    <Dialog title={t.willUndo} onClose={onClose}>
      <p className="muted">{t.willUndoHelp}</p>
      {undo.isSuccess ? (
        <p role="status">{t.undone}</p>
      ) : (
        <Loaded query={preview}>{(changes) => <TableLines tables={changes.tables} />}</Loaded>
      )}
      <Failure error={undo.error} />
      {!undo.isSuccess && (
        <div className="row push">
          <Button look="quiet" onClick={onClose}>
            {common.cancel}
          </Button>
          <Button
            look="primary"
            icon={Undo2}
            busy={undo.isPending}
            disabled={tables.length === 0 || tables.some((table) => table.obstacle !== null)}
            onClick={() => undo.mutate()}
          >
            {t.takeBack}
          </Button>
        </div>
      )}
    </Dialog>
  );
}

export function UndoButton({ run, label, part = {} }: { run: Run; label: string; part?: Part }) {
  const [isOpen, setIsOpen] = useState(false);
  if (!useSession().is_admin) return null;
  return (
    <>
      <Button look="quiet" icon={Undo2} writes disabled={!hasEnded(run)} onClick={() => setIsOpen(true)}>
        {label}
      </Button>
      {isOpen && <UndoDialog runId={run.run_id} part={part} onClose={() => setIsOpen(false)} />}
    </>
  );
}
