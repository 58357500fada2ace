import { Database, Folder, Table2 } from "lucide-react";
import { Link } from "wouter";
import type { Catalog } from "../api/sql";
import { SearchBox } from "../ui/controls";
import { Empty, NoMatch } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { common } from "../ui/words";
import { pageOf, type Place } from "./place";
import { t } from "./words";

interface Entry {
  place: Place;
  /** The names of its schemas, tables or columns. */
  holds: string[];
}

function entriesOf(catalogs: Catalog[]): Entry[] {
  const entry = (place: Place, held: { name: string }[]) => ({ place, holds: held.map(({ name }) => name) });
  return catalogs.flatMap(({ name: catalog, schemas }) => [
    entry([catalog], schemas),
    ...schemas.flatMap(({ name: schema, tables }) => [
      entry([catalog, schema], tables),
      ...tables.map(({ name, columns }) => entry([catalog, schema, name], columns)),
    ]),
  ]);
}

/** What a place holds, or the tables anywhere below it that match the search. */
export function Listing({ catalogs, place }: { catalogs: Catalog[]; place: Place }) {
  const [given, change] = useAddress();
  const search = given("search").trim().toLowerCase();
  const depth = search ? 2 : place.length;
  const found = entriesOf(catalogs)
    .filter((entry) => entry.place.length === depth + 1 && place.every((name, at) => entry.place[at] === name))
    .filter((entry) => [entry.place.join("."), ...entry.holds].some((name) => name.toLowerCase().includes(search)));
  const Icon = [Database, Folder][depth] ?? Table2;
  return (
    <>
      <div className="toolbar">
        <SearchBox label={t.search} value={given("search")} onChange={(text) => change({ search: text })} />
      </div>
      {found.length === 0 && (search ? <NoMatch /> : <Empty icon={Icon} title={t.empty} />)}
      {found.length > 0 && (
        <div className="wide-table">
          <table className="roomy">
            <thead>
              <tr>
                <th>{common.name}</th>
                <th>{[t.schemas, t.tables, t.columns][depth]}</th>
              </tr>
            </thead>
            <tbody>
              {found.map((entry) => (
                <tr key={entry.place.join(".")}>
                  <th scope="row">
                    <span className="named">
                      <Icon aria-hidden className="muted" />
                      <Link href={pageOf(entry.place)}>{entry.place.slice(place.length).join(".")}</Link>
                    </span>
                  </th>
                  <td className="mono muted">{entry.holds.join(", ")}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </>
  );
}
