import { SearchX } from "lucide-react";
import { type Catalog, useCatalogs } from "../api/sql";
import { Empty, Loaded } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { PageHeader } from "../ui/layout";
import { common } from "../ui/words";
import { Listing } from "./Listing";
import { type Place, trailTo } from "./place";
import { TableDetails } from "./TableDetails";
import { t } from "./words";

function Contents({ catalogs, place }: { catalogs: Catalog[]; place: Place }) {
  const catalog = catalogs.find(({ name }) => name === place[0]);
  const schema = catalog?.schemas.find(({ name }) => name === place[1]);
  const table = schema?.tables.find(({ name }) => name === place[2]);
  if (table) return <TableDetails place={place} table={table} />;
  const exists = [catalogs, catalog, schema][place.length] !== undefined;
  return (
    <>
      <PageHeader title={place.at(-1) ?? common.catalog} trail={place.length > 0 ? trailTo(place) : undefined} />
      <section className="card">
        {exists ? <Listing catalogs={catalogs} place={place} /> : <Empty icon={SearchX} title={t.missing} />}
      </section>
    </>
  );
}

export default function CatalogPage() {
  const [given] = useAddress();
  const place = ["catalog", "schema", "table"].map(given).filter(Boolean);
  return (
    <Loaded query={useCatalogs()}>
      {(catalogs) => <Contents key={place.join(".")} catalogs={catalogs} place={place} />}
    </Loaded>
  );
}
