import { useQuery } from "@tanstack/react-query";
import { ChevronRight, Database, Folder, type LucideIcon, Rows3, Table2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { getRows, getTable, type Table, useCatalogs } from "../api/sql";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Loaded } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { ResultGrid } from "../ui/ResultGrid";
import { common } from "../ui/words";
import { t } from "./words";

function Branch(props: { icon: LucideIcon; name: string; startsOpen?: boolean; children: ReactNode }) {
  const [isOpen, setOpen] = useState(props.startsOpen ?? false);
  return (
    <li>
      <button type="button" className="item" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ChevronRight aria-hidden className="twisty" />
        <props.icon aria-hidden />
        <span className="clip">{props.name}</span>
      </button>
      {isOpen && <ul className="branch">{props.children}</ul>}
    </li>
  );
}

interface Place {
  table: string;
  warehouse: string;
}

function Columns({ columns }: Table) {
  return columns.map((column) => (
    <li key={column.name} className="leaf mono">
      <span className="clip">{column.name}</span>
      <span className="clip muted">{column.type.toLowerCase()}</span>
    </li>
  ));
}

function AskedColumns({ table, warehouse }: Place) {
  const query = useQuery({ queryKey: ["catalog", warehouse, table], queryFn: () => getTable(table, warehouse) });
  if (query.data) return <Columns {...query.data} />;
  return (
    <li>
      <Loaded query={query}>{() => null}</Loaded>
    </li>
  );
}

function TableBranch({ table, place, onSample }: { table: Table; place: Place; onSample: (name: string) => void }) {
  return (
    <Branch icon={Table2} name={table.name}>
      {table.columns.length > 0 ? <Columns {...table} /> : <AskedColumns {...place} />}
      <li>
        <Button look="quiet" icon={Rows3} writes onClick={() => onSample(place.table)}>
          {t.sample}
        </Button>
      </li>
    </Branch>
  );
}

function Sample({ table, warehouse, onClose }: Place & { onClose: () => void }) {
  const rows = useQuery({ queryKey: ["sample", warehouse, table], queryFn: () => getRows(table, 50, "", warehouse) });
  return (
    <Dialog title={table} look="wide" onClose={onClose}>
      <Loaded query={rows}>{(result) => <ResultGrid result={result} name={table} />}</Loaded>
    </Dialog>
  );
}

export function CatalogBrowser({ warehouse }: { warehouse: string }) {
  const [given, change] = useAddress();
  return (
    <section className="card side-list">
      <h2>{common.catalog}</h2>
      <Loaded query={useCatalogs(warehouse)}>
        {(catalogs) => (
          <ul>
            {catalogs.map((catalog) => (
              <Branch
                key={catalog.name}
                icon={Database}
                name={catalog.name}
                startsOpen={catalog.name === "workspace" || catalogs.length === 1}
              >
                {catalog.schemas.map((schema) => (
                  <Branch key={schema.name} icon={Folder} name={schema.name}>
                    {schema.tables.length === 0 && <li className="leaf muted">{t.noTables}</li>}
                    {schema.tables.map((table) => (
                      <TableBranch
                        key={table.name}
                        table={table}
                        place={{ table: `${catalog.name}.${schema.name}.${table.name}`, warehouse }}
                        onSample={(sample) => change({ sample })}
                      />
                    ))}
                  </Branch>
                ))}
              </Branch>
            ))}
          </ul>
        )}
      </Loaded>
      {given("sample") && (
        <Sample table={given("sample")} warehouse={warehouse} onClose={() => change({ sample: "" })} />
      )}
    </section>
  );
}
