import { Trash2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useLocation } from "wouter";
import type { Rights } from "../access/useRights";
import { address, hasStatus, refresh } from "../api/client";
import { cancelRun } from "../api/runs";
import { deleteObject, folderOf, nameOf, type Notebook, runNotebook } from "../api/workspace";
import type { Excerpt } from "../code/CodeEditor";
import { Button } from "../ui/Button";
import { UnsavedMark } from "../ui/draft";
import { Failure, Notice } from "../ui/feedback";
import { useAction, useAddress } from "../ui/hooks";
import { PageHeader } from "../ui/layout";
import { MoveButton } from "../ui/MoveButton";
import { RunButton } from "../ui/RunButton";
import { filledIn } from "../ui/ValueInputs";
import { common } from "../ui/words";
import { CellList } from "./CellList";
import { asCell, languageOf } from "./cellText";
import { moveWithDrafts } from "./drafts";
import { outcomesOf } from "./outcomes";
import { RunStatus } from "./RunStatus";
import { SessionBar } from "./SessionBar";
import { trailTo } from "./trail";
import { type KeyedCell, useCells } from "./useCells";
import { useCellSession } from "./useCellSession";
import { useNotebookDraft } from "./useNotebookDraft";
import { useNotebookRun } from "./useNotebookRun";
import { Widgets } from "./Widgets";
import { t } from "./words";

interface Props {
  path: string;
  notebook: Notebook;
  rights: Rights;
  isGone: boolean;
}

export function NotebookEditor({ path, notebook, rights: { mayRun, mayEdit, mayManage }, isGone }: Props) {
  const [, navigate] = useLocation();
  const [given, change] = useAddress();
  const { language } = notebook;
  const isJupyter = notebook.format === "JUPYTER";
  const isEditable = mayEdit && !isJupyter;
  const { draft, store } = useNotebookDraft(path, notebook, !isEditable, isGone);
  const list = useCells(draft.value, draft.set);
  const [values, setValues] = useState(new Map<string, string>());
  const runId = Number(given("run"));
  const whole = useNotebookRun(runId);
  const single = useCellSession(path);
  const action = useAction();
  const latest = useRef({ cells: list.cells, store }); // For a cell whose turn comes later.
  useEffect(() => {
    latest.current = { cells: list.cells, store };
  });

  const runAll = async () => {
    const version = await store();
    if (version === undefined) return;
    try {
      change({ run: String(await runNotebook(path, version, filledIn(values))) });
      single.runner.clearOutput();
    } catch (error) {
      if (hasStatus(error, 404, 409)) await refresh("notebook", path);
      throw hasStatus(error, 409) ? new Error(t.outdated) : error;
    }
  };
  const runCell = (cell: KeyedCell, code: Excerpt) => {
    if (code.text.trim() === "") return;
    const { text, addedLines } = asCell(code.text, cell.text);
    single.runner.run({
      key: cell.key,
      number: list.cells.indexOf(cell) + 1,
      text,
      cellText: cell.text,
      lineOffset: code.line - 1 - addedLines,
      isSelection: code.isSelection,
      parameters: filledIn(values),
      prepare: async () => {
        if (!latest.current.cells.some(({ key, text }) => key === cell.key && text === cell.text)) return false;
        // The server finds the notebooks that %run names in the saved one.
        return languageOf(text, language) !== "run" || (await latest.current.store()) !== undefined;
      },
    });
  };
  const remove = async () => {
    if (!confirm(t.sureDelete)) return;
    await deleteObject(path);
    draft.discard();
    navigate(address("/workspace", { path: folderOf(path) }));
  };
  const move = async (name: string, folder: string) => {
    const to = await moveWithDrafts({ path, object_type: "NOTEBOOK" }, name, folder);
    navigate(address("/notebook", { path: to }), { replace: true });
  };

  return (
    <>
      <PageHeader title={nameOf(path)} trail={trailTo(path)}>
        <UnsavedMark draft={draft} />
        {mayEdit && !isGone && (
          <>
            {mayManage && <MoveButton name={nameOf(path)} folder={folderOf(path)} help={t.moveHelp} onMove={move} />}
            <Button look="quiet" icon={Trash2} label={t.deleteNotebook} onClick={() => action.start(remove)} />
          </>
        )}
        {isEditable && (
          <Button busy={action.isPending} onClick={() => action.start(store)}>
            {isGone ? t.saveAgain : common.save}
          </Button>
        )}
        <RunButton
          label={t.runAll}
          isRunning={whole.isRunning}
          disabled={!mayRun || isGone}
          onRun={() => action.start(runAll)}
          onCancel={() => action.start(() => cancelRun(runId))}
        />
      </PageHeader>
      {isGone && <Notice tone="bad">{t.gone}</Notice>}
      {!mayEdit && <Notice tone="idle">{mayRun ? common.runOnly : common.viewOnly}</Notice>}
      {mayEdit && isJupyter && <Notice tone="idle">{t.jupyter}</Notice>}
      <Failure error={action.error} />
      {mayRun && <Widgets language={language} cells={draft.value} values={values} onChange={setValues} />}
      {runId > 0 && <RunStatus runId={runId} {...whole} />}
      <CellList
        list={list}
        language={language}
        outcomes={outcomesOf(list.cells, single.runs, whole.attempt)}
        isEditable={isEditable}
        onRun={mayRun ? runCell : undefined}
      />
      <SessionBar {...single} />
    </>
  );
}
