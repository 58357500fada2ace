import { useRef } from "react";
import { Link } from "wouter";
import { useSavedQueries, useWarehouses } from "../api/sql";
import { CodeEditor } from "../code/CodeEditor";
import { useSqlLanguage } from "../code/sql";
import { useSession } from "../shell/session";
import { Segments } from "../ui/controls";
import type { ActionProps } from "./actionForms";
import { Field, SelectField, TextField } from "./fields";
import { ParametersField } from "./listFields";
import { t } from "./words";

type Props = ActionProps<"sql_task">;

function SavedQueryField({ action, path, change }: Props) {
  const queries = useSavedQueries().data ?? [];
  const given = action.query?.query_id ?? "";
  const chosen = queries.find((query) => query.id === given || query.display_name === given);
  return (
    <SelectField
      label={t.savedQuery}
      path={`${path}.query`}
      help={chosen && <Link href={`/sql/${chosen.id}`}>{t.openQuery}</Link>}
      options={[["", t.chooseOne], ...queries.map((query): [string, string] => [query.id, query.display_name])]}
      value={chosen?.id ?? given}
      onChange={(query_id) => change({ query: { ...action.query, query_id } })}
    />
  );
}

export function SqlForm(props: Props) {
  const { action, path, change } = props;
  const language = useSqlLanguage();
  const warehouses = useWarehouses().data ?? [];
  const { is_admin } = useSession();
  const source = action.file ? "file" : action.query?.query_text === undefined ? "saved" : "typed";
  // A look at another source loses nothing of this one.
  const sources = useRef<Record<string, Partial<Props["action"]>>>({
    saved: { query: { query_id: "" } },
    typed: { query: { query_text: "" } },
    file: { file: { path: "" } },
  });
  const switchTo = (next: string) => {
    sources.current[source] = { query: action.query, file: action.file };
    change({ query: undefined, file: undefined, ...sources.current[next] });
  };
  return (
    <>
      <div className="field" role="group" aria-label={t.sqlSource}>
        <span>{t.sqlSource}</span>
        <Segments
          options={[
            ["saved", t.savedQuery],
            ["typed", t.typedSql],
            ["file", t.file],
          ]}
          value={source}
          onChange={switchTo}
        />
      </div>
      {source === "saved" && <SavedQueryField {...props} />}
      {source === "typed" && (
        <Field label="SQL" path={`${path}.query`}>
          <CodeEditor
            label="SQL"
            language={language}
            value={action.query?.query_text ?? ""}
            onChange={(query_text) => change({ query: { ...action.query, query_text } })}
          />
        </Field>
      )}
      {action.file && (
        <TextField
          label={t.path}
          path={`${path}.file`}
          value={action.file.path}
          onChange={(file) => change({ file: { ...action.file, path: file } })}
        />
      )}
      <SelectField
        label={t.warehouse}
        path={`${path}.warehouse_id`}
        options={warehouses
          .filter(({ address }) => is_admin || address === undefined)
          .map(({ id, name }) => [id, name])}
        value={action.warehouse_id ?? ""}
        onChange={(warehouse_id) => change({ warehouse_id })}
      />
      <ParametersField
        path={`${path}.parameters`}
        value={action.parameters}
        onChange={(parameters) => change({ parameters })}
      />
    </>
  );
}
