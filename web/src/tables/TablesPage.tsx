import { Table2 } from "lucide-react";
import { Link } from "wouter";
import { type Catalog, useCatalogs } from "../api/sql";
import { SearchBox } from "../ui/controls";
import { Empty, Loaded, NoMatch } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { PageHeader } from "../ui/layout";
import { common } from "../ui/words";
import { t } from "./words";

function TableList({ catalogs }: { catalogs: Catalog[] }) {
  const [given, change] = useAddress();
  const tables = catalogs
    .flatMap((catalog) =>
      catalog.schemas.flatMap((schema) =>
        schema.tables.map((table) => ({ ...table, schema: `${catalog.name}.${schema.name}` })),
      ),
    )
    .filter((table) => !table.read_only);
  if (tables.length === 0) {
    return (
      <Empty icon={Table2} title={t.noTables} help={t.noTablesHelp}>
        <Link href="/sql" className="button plain">
          {common.sqlEditor}
        </Link>
      </Empty>
    );
  }
  const found = tables.filter((table) =>
    `${table.schema}.${table.name}`.includes(given("search").trim().toLowerCase()),
  );
  return (
    <>
      <div className="toolbar">
        <SearchBox label={t.searchTables} value={given("search")} onChange={(search) => change({ search })} />
      </div>
      <div className="wide-table">
        <table className="roomy">
          <thead>
            <tr>
              <th>{common.name}</th>
              <th>{t.schema}</th>
              <th>{t.columns}</th>
            </tr>
          </thead>
          <tbody>
            {found.map(({ name, schema, columns }) => (
              <tr key={`${schema}.${name}`}>
                <th scope="row">
                  <Link href={`/tables/${encodeURIComponent(`${schema}.${name}`)}`}>{name}</Link>
                </th>
                <td className="mono">{schema}</td>
                <td className="mono muted">{columns.map((column) => column.name).join(", ")}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {found.length === 0 && <NoMatch />}
    </>
  );
}

export default function TablesPage() {
  return (
    <>
      <PageHeader title={common.tables} />
      <p className="muted">{t.intro}</p>
      <section className="card">
        <Loaded query={useCatalogs()}>{(catalogs) => <TableList catalogs={catalogs} />}</Loaded>
      </section>
    </>
  );
}
