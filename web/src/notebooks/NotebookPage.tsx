import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Play, Square, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { address, OWN, post, queryClient } from "../api/client";
import { cancelRun, runPage } from "../api/runs";
import type { Answer } from "../api/schema";
import { findWidgets, folderOf, nameOf, type Notebook, readNotebook, writeNotebook } from "../api/workspace";
import { useSession } from "../shell/session";
import { Button } from "../ui/Button";
import { UnsavedMark, useDraft } from "../ui/draft";
import { ErrorText } from "../ui/ErrorText";
import { Failure, Loaded, Notice } from "../ui/feedback";
import { formatSpan } from "../ui/format";
import { useAddress, useSettled } from "../ui/hooks";
import { PageHeader } from "../ui/layout";
import { State } from "../ui/State";
import { filledIn, ValueInputs } from "../ui/ValueInputs";
import { common } from "../ui/words";
import { CellList } from "./CellList";
import "./notebooks.css";
import { trailTo } from "./trail";
import { useNotebookRun } from "./useNotebookRun";
import { t } from "./words";

function NotebookEditor({ path, notebook }: { path: string; notebook: Notebook }) {
  const [, navigate] = useLocation();
  const [given, change] = useAddress();
  const { language } = notebook;
  const isJupyter = notebook.format === "JUPYTER";
  const { read_only } = useSession();
  const draft = useDraft(`notebook${path}`, notebook.cells);
  const cells = draft.value;
  const [values, setValues] = useState(new Map<string, string>());
  const settledCells = useSettled(cells);
  const found = useQuery({
    queryKey: ["widgets", language, settledCells],
    queryFn: () => findWidgets(language, settledCells),
    enabled: !read_only,
    placeholderData: keepPreviousData,
  });
  const widgets = found.data?.widgets ?? [];
  const runId = Number(given("run"));
  const outcome = useNotebookRun(runId);
  const attempt = outcome.data;

  const store = async () => {
    if (!draft.isDirty) return true;
    if (!draft.mayReplace((await readNotebook(path)).cells)) return false;
    const current = await writeNotebook(path, language, cells, true);
    queryClient.setQueryData(["notebook", path], current);
    draft.markSaved(cells, current.cells);
    return true;
  };
  const start = async () => {
    if (!(await store())) return;
    const { run_id } = await post<Answer<"/notebooks/run", "post">>(`${OWN}/notebooks/run`, {
      path,
      parameters: filledIn(values),
    });
    change({ run: String(run_id) });
  };
  const remove = async () => {
    if (!confirm(t.sureDelete)) return;
    await post("/api/2.0/workspace/delete", { path });
    draft.discard();
    navigate(address("/workspace", { path: folderOf(path) }));
  };
  const cancel = () => cancelRun(runId);
  const action = useMutation({ mutationFn: (work: () => Promise<unknown>) => work() });
  const isRunning = outcome.isLoading;
  const run = () => {
    if (!isRunning && !action.isPending) action.mutate(start);
  };

  return (
    <>
      <PageHeader title={nameOf(path)} trail={trailTo(path)}>
        <UnsavedMark draft={draft} />
        <Button look="quiet" icon={Trash2} label={t.deleteNotebook} writes onClick={() => action.mutate(remove)} />
        <Button writes busy={action.isPending} disabled={isJupyter} onClick={() => action.mutate(store)}>
          {common.save}
        </Button>
        <Button
          look="primary"
          icon={isRunning ? Square : Play}
          writes
          onClick={isRunning ? () => action.mutate(cancel) : run}
        >
          {isRunning ? common.cancel : t.runAll}
        </Button>
      </PageHeader>
      {isJupyter && <Notice tone="idle">{t.jupyter}</Notice>}
      <Failure error={action.error ?? outcome.error} />
      {widgets.length > 0 && (
        <section className="card padded" aria-label={t.widgets}>
          <ValueInputs
            fields={widgets.map(({ name, has_default }) => ({
              name,
              placeholder: has_default ? t.byDefault : undefined,
            }))}
            values={values}
            onChange={setValues}
          />
        </section>
      )}
      {runId > 0 && (
        <div className="row" role="status">
          {!outcome.error && <State pill state={isRunning ? "RUNNING" : (attempt?.state ?? "CANCELED")} />}
          <Link href={runPage(runId)}>{common.runNumber(runId)}</Link>
          {attempt && <span className="muted">{formatSpan(attempt)}</span>}
          {attempt?.output.result && (
            <span>
              {t.exitValue}: <code>{attempt.output.result}</code>
            </span>
          )}
        </div>
      )}
      {attempt?.error && (
        <Notice tone="bad">
          <ErrorText error={attempt.error} />
        </Notice>
      )}
      <CellList
        cells={cells}
        language={language}
        ran={attempt?.cells ?? []}
        onChange={isJupyter || read_only ? undefined : draft.set}
        onRun={run}
      />
    </>
  );
}

export default function NotebookPage() {
  const [given] = useAddress();
  const path = given("path");
  const notebook = useQuery({ queryKey: ["notebook", path], queryFn: () => readNotebook(path), gcTime: 0 });
  return <Loaded query={notebook}>{(found) => <NotebookEditor key={path} path={path} notebook={found} />}</Loaded>;
}
