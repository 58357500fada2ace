import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Play, Square, Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { PermissionsButton } from "../access/PermissionsButton";
import { get, OWN, post, queryClient, refresh, send } from "../api/client";
import type { Answer } from "../api/schema";
import { QUERIES, type SavedQuery } from "../api/sql";
import { CodeEditor } from "../code/CodeEditor";
import { useSqlLanguage } from "../code/sql";
import { useSession } from "../shell/session";
import { Button } from "../ui/Button";
import { UnsavedMark, useDraft } from "../ui/draft";
import { Failure } from "../ui/feedback";
import { useSettled } from "../ui/hooks";
import { PageHeader } from "../ui/layout";
import { ValueInputs } from "../ui/ValueInputs";
import { common } from "../ui/words";
import { CatalogBrowser } from "./CatalogBrowser";
import { OutcomeView } from "./OutcomeView";
import { SavedQueries } from "./SavedQueries";
import { useStatement } from "./useStatement";
import { useChosenWarehouse, WarehousePicker } from "./WarehousePicker";
import { t } from "./words";

async function findMarkers(text: string): Promise<string[]> {
  return (await post<Answer<"/sql/markers", "post">>(`${OWN}/sql/markers`, { text })).names;
}

function editable(query?: SavedQuery): { display_name?: string; query_text: string } {
  return { display_name: query?.display_name, query_text: query?.query_text ?? "" };
}

export function QueryEditor({ saved }: { saved?: SavedQuery }) {
  const [, navigate] = useLocation();
  const draft = useDraft(`query/${saved?.id ?? "new"}`, editable(saved));
  const { display_name: name = t.newQuery, query_text: text } = draft.value;
  const [values, setValues] = useState(new Map<string, string>());
  const settledText = useSettled(text, 200);
  const markers = useQuery({
    queryKey: ["markers", settledText],
    queryFn: () => findMarkers(settledText),
    enabled: !useSession().read_only,
    placeholderData: keepPreviousData,
  });
  const warehouse = useChosenWarehouse();
  const { execution, cancel } = useStatement();
  const run = () => {
    if (execution.isPending || text.trim() === "") return;
    execution.mutate(async () => ({
      statement: text,
      warehouse_id: warehouse,
      catalog: saved?.catalog,
      schema: saved?.schema,
      parameters: (await findMarkers(text)).map((marker) => ({ name: marker, value: values.get(marker) ?? "" })),
    }));
  };

  const save = useMutation({
    mutationFn: async () => {
      const route = saved ? `${QUERIES}/${saved.id}` : QUERIES;
      if (saved && !draft.mayReplace(editable(await get<SavedQuery>(route)))) return;
      const query = await send<SavedQuery>(saved ? "PATCH" : "POST", route, {
        query: { display_name: name, query_text: text },
        update_mask: "display_name,query_text",
        auto_resolve_display_name: draft.value.display_name === undefined,
      });
      queryClient.setQueryData(["query", query.id], query);
      draft.markSaved(draft.value, editable(query));
      if (!saved) navigate(`/sql/${query.id}${location.search}`);
      await refresh("queries");
    },
  });
  const remove = useMutation({
    mutationFn: async (id: string) => {
      if (!confirm(t.sureDelete)) return;
      await send("DELETE", `${QUERIES}/${id}`);
      draft.discard();
      navigate("/sql");
    },
  });

  return (
    <>
      <PageHeader
        title={name}
        rename={{ label: t.queryName, onChange: (display_name) => draft.set({ ...draft.value, display_name }) }}
      >
        <UnsavedMark draft={draft} />
        <WarehousePicker />
        {saved && <PermissionsButton type="queries" id={saved.id} name={saved.display_name} />}
        {saved && (
          <Button look="quiet" icon={Trash2} label={t.deleteQuery} writes onClick={() => remove.mutate(saved.id)} />
        )}
        <Button writes busy={save.isPending} onClick={() => save.mutate()}>
          {common.save}
        </Button>
        <Button
          look="primary"
          icon={execution.isPending ? Square : Play}
          writes
          onClick={execution.isPending ? cancel : run}
        >
          {execution.isPending ? common.cancel : common.run}
        </Button>
      </PageHeader>
      <Failure error={save.error ?? remove.error} />
      <div className="sql-layout">
        <div className="stack">
          <div className="card sql-text">
            <CodeEditor
              label="SQL"
              value={text}
              language={useSqlLanguage(warehouse)}
              placeholder="SELECT * FROM samples.wanderbricks.properties"
              problem={execution.data?.problem}
              onChange={(query_text) => draft.set({ ...draft.value, query_text })}
              onRun={run}
            />
            <ValueInputs
              fields={markers.data?.map((marker) => ({ name: marker })) ?? []}
              values={values}
              onChange={setValues}
            />
          </div>
          <Failure error={execution.error} />
          <OutcomeView outcome={execution.data} isRunning={execution.isPending} name={name} />
        </div>
        <div className="stack">
          <SavedQueries currentId={saved?.id} />
          <CatalogBrowser key={warehouse} warehouse={warehouse} />
        </div>
      </div>
    </>
  );
}
