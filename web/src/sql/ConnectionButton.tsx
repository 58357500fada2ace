import { Plug } from "lucide-react";
import { useState } from "react";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Facts } from "../ui/layout";
import { useChosenWarehouse } from "./WarehousePicker";
import { t } from "./words";

function Details() {
  const path = `/sql/1.0/warehouses/${encodeURIComponent(useChosenWarehouse())}`;
  const usesTls = location.protocol === "https:";
  const port = location.port || (usesTls ? "443" : "80");
  const jdbc = `jdbc:databricks://${location.hostname}:${port};ssl=${usesTls ? 1 : 0};httpPath=${path};AuthMech=3;PWD=TOKEN`;
  const values: [string, string][] = [
    [t.host, location.hostname],
    [t.port, port],
    [t.httpPath, path],
    [t.jdbcUrl, jdbc],
  ];
  return (
    <>
      <Facts facts={values.map(([name, value]) => [name, <code key={name}>{value}</code>])} />
      <p>{t.connectionHelp}</p>
      {!usesTls && <p>{t.certificateHelp}</p>}
    </>
  );
}

/** What a SQL driver needs, as this browser reaches the server. */
export function ConnectionButton() {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button look="quiet" icon={Plug} label={t.connection} onClick={() => setIsOpen(true)} />
      {isOpen && (
        <Dialog title={t.connection} onClose={() => setIsOpen(false)}>
          <Details />
        </Dialog>
      )}
    </>
  );
}
