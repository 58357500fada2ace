import { Users } from "lucide-react";
import { useState } from "react";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { TableGrants } from "./TableGrants";
import { t } from "./words";

export function GrantsButton({ table }: { table: string }) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button look="quiet" icon={Users} writes onClick={() => setIsOpen(true)}>
        {t.grants}
      </Button>
      {isOpen && (
        <Dialog title={t.grantsOn(table)} onClose={() => setIsOpen(false)}>
          <TableGrants table={table} />
        </Dialog>
      )}
    </>
  );
}
