import { useQuery } from "@tanstack/react-query";
import { History as HistoryIcon, Lock, Pencil } from "lucide-react";
import { Link } from "wouter";
import { TableGrants } from "../access/TableGrants";
import { EMBEDDED, getRows, type Result, type Table } from "../api/sql";
import { awaitEnd, outcomeOf, quotedName, startStatement } from "../api/statements";
import { useSession } from "../shell/session";
import { Empty, Loaded } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { PageHeader, Tabs } from "../ui/layout";
import { ResultGrid } from "../ui/ResultGrid";
import { common } from "../ui/words";
import { pageOf, type Place, trailTo } from "./place";
import { t } from "./words";

const SAMPLE_ROWS = 100;

function Columns({ columns }: Table) {
  return (
    <div className="wide-table" tabIndex={0} role="group" aria-label={t.columns}>
      <table>
        <thead>
          <tr>
            <th>{common.name}</th>
            <th>{t.type}</th>
            <th>{t.nullable}</th>
          </tr>
        </thead>
        <tbody>
          {columns.map(({ name, type, nullable }) => (
            <tr key={name}>
              <th scope="row" className="mono">
                {name}
              </th>
              <td className="mono" title={type}>
                {type.toLowerCase()}
              </td>
              <td className="muted">{nullable ? t.yes : t.no}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Sample({ name }: { name: string }) {
  const rows = useQuery({ queryKey: ["rows", name, SAMPLE_ROWS], queryFn: () => getRows(name, SAMPLE_ROWS) });
  return <Loaded query={rows}>{(result) => <ResultGrid result={result} name={name} />}</Loaded>;
}

// Delta's history has many columns that are NULL in every version.
function withoutEmptyColumns(result: Result): Result {
  const isFilled = result.columns.map((_, at) => result.rows.some((row) => row[at] !== null));
  const filled = <Item,>(items: Item[]) => items.filter((_, at) => isFilled[at]);
  return { ...result, columns: filled(result.columns), rows: result.rows.map(filled) };
}

function History({ place }: { place: Place }) {
  const statement = `DESCRIBE HISTORY ${quotedName(...place)}`;
  const history = useQuery({
    queryKey: ["table-history", place],
    queryFn: async () => outcomeOf(await awaitEnd(await startStatement({ statement, warehouse_id: EMBEDDED }))),
  });
  return (
    <Loaded query={history}>
      {({ result, problem }) =>
        result?.rows.length ? (
          <ResultGrid result={withoutEmptyColumns(result)} name={`${place.join(".")}.history`} />
        ) : (
          <Empty icon={HistoryIcon} title={t.noHistory} help={problem?.message} />
        )
      }
    </Loaded>
  );
}

export function TableDetails({ place, table }: { place: Place; table: Table }) {
  const [given] = useAddress();
  const { read_only } = useSession();
  const name = place.join(".");
  const tabs = Object.entries({ columns: t.columns, sample: t.sample, history: t.history, grants: t.grants });
  const tab = tabs.find(([id]) => id === given("tab"))?.[0] ?? "columns";
  const contents = () => {
    if (tab === "columns") return <Columns {...table} />;
    if (tab === "grants") return <TableGrants table={name} />;
    if (read_only) return <Empty icon={Lock} title={t.needsFullToken} />;
    return tab === "sample" ? <Sample name={name} /> : <History place={place} />;
  };
  return (
    <>
      <PageHeader title={table.name} trail={trailTo(place)}>
        {!table.read_only && !read_only && (
          <Link href={`/tables/${encodeURIComponent(name)}`} className="button plain">
            <Pencil aria-hidden />
            {t.editRows}
          </Link>
        )}
      </PageHeader>
      <Tabs tabs={tabs.map(([id, label]) => [id, label, pageOf(place, id)])} current={tab} />
      <section className={tab === "grants" ? "card padded stack" : "card"}>{contents()}</section>
    </>
  );
}
