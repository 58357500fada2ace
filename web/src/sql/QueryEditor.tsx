import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { PermissionsButton } from "../access/PermissionsButton";
import type { Rights } from "../access/useRights";
import type { SavedQuery } from "../api/sql";
import { CodeEditor, type Excerpt, whole } from "../code/CodeEditor";
import { useSqlLanguage } from "../code/sql";
import { Button } from "../ui/Button";
import { UnsavedMark } from "../ui/draft";
import { Failure, Notice } from "../ui/feedback";
import { useSettled } from "../ui/hooks";
import { PageHeader } from "../ui/layout";
import { MoveButton } from "../ui/MoveButton";
import { RunButton } from "../ui/RunButton";
import { ValueInputs } from "../ui/ValueInputs";
import { common } from "../ui/words";
import { CatalogBrowser } from "./CatalogBrowser";
import { ConnectionButton } from "./ConnectionButton";
import { OutcomeView } from "./OutcomeView";
import { SavedQueries } from "./SavedQueries";
import { useQueryDraft } from "./useQueryDraft";
import { findMarkers, type Order, useStatement } from "./useStatement";
import { useChosenWarehouse, WarehousePicker } from "./WarehousePicker";
import { t } from "./words";

export function QueryEditor({ saved, rights }: { saved?: SavedQuery; rights: Rights }) {
  const { mayRun, mayEdit, mayManage } = rights;
  const { draft, name, text, isBusy, error, save, saveAsNew, remove, move } = useQueryDraft(saved, !mayEdit);
  const isDeleted = saved?.lifecycle_state === "TRASHED";
  const [values, setValues] = useState(new Map<string, string>());
  const settledText = useSettled(text, 200);
  const markers = useQuery({
    queryKey: ["markers", settledText],
    queryFn: () => findMarkers(settledText),
    enabled: mayRun,
    placeholderData: keepPreviousData,
  });
  const warehouse = useChosenWarehouse();
  const statement = useStatement();
  const ran = statement.order?.code;
  const [textThen, setTextThen] = useState("");
  // The question about blanks would run a selection that is no longer there.
  const isOutdated = statement.outcome?.blanks && ran?.isSelection && text !== textThen;
  const run = (code: Excerpt, blank?: Order["blank"]) => {
    setTextThen(text);
    const place = { warehouse_id: warehouse, catalog: saved?.catalog, schema: saved?.schema };
    statement.run({ code, place, values, blank });
  };
  const rename = (display_name: string) => draft.set({ ...draft.value, display_name });

  return (
    <>
      <PageHeader title={name} rename={mayEdit ? { label: t.queryName, onChange: rename } : undefined}>
        <UnsavedMark draft={draft} />
        <WarehousePicker />
        <ConnectionButton />
        {saved && !isDeleted && mayEdit && (
          <MoveButton
            name={name}
            folder={saved.parent_path ?? ""}
            help={t.moveHelp}
            onMove={(...place) => move(saved.id, ...place)}
          />
        )}
        {saved && !isDeleted && mayManage && (
          <>
            <PermissionsButton type="queries" id={saved.id} name={saved.display_name} />
            <Button look="quiet" icon={Trash2} label={t.deleteQuery} onClick={() => remove(saved.id)} />
          </>
        )}
        {mayEdit && (
          <Button
            busy={isBusy}
            disabled={statement.isRunning && (!saved || isDeleted)}
            onClick={isDeleted ? saveAsNew : save}
          >
            {isDeleted ? t.saveAsNew : common.save}
          </Button>
        )}
        <RunButton
          label={common.run}
          isRunning={statement.isRunning}
          disabled={!mayRun}
          onRun={() => run(whole(text))}
          onCancel={statement.cancel}
        />
      </PageHeader>
      {isDeleted && <Notice tone="bad">{t.deleted}</Notice>}
      {!mayEdit && <Notice tone="idle">{mayRun ? common.runOnly : common.viewOnly}</Notice>}
      <Failure error={error} />
      <div className="sql-layout">
        <div className="stack">
          <div className="card sql-text">
            <CodeEditor
              label="SQL"
              value={text}
              language={useSqlLanguage(warehouse)}
              placeholder={mayEdit ? "SELECT * FROM samples.wanderbricks.properties" : undefined}
              problem={statement.outcome?.problem}
              onChange={mayEdit ? (query_text) => draft.set({ ...draft.value, query_text }) : undefined}
              onRun={mayRun ? run : undefined}
            />
            <ValueInputs
              fields={markers.data?.map((marker) => ({ name: marker })) ?? []}
              values={values}
              onChange={setValues}
            />
          </div>
          <Failure error={statement.error} />
          {mayRun && (
            <OutcomeView
              outcome={isOutdated ? undefined : statement.outcome}
              isRunning={statement.isRunning}
              name={name}
              isSelection={ran?.isSelection}
              onRunWith={(blank) => run(ran?.isSelection ? ran : whole(text), blank)}
            />
          )}
        </div>
        <div className="stack">
          <SavedQueries currentId={saved?.id} />
          <CatalogBrowser key={warehouse} warehouse={warehouse} />
        </div>
      </div>
    </>
  );
}
