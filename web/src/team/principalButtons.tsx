import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { useChange } from "../access/useChange";
import { createPrincipal, deletePrincipal, type Kind, type Principal } from "../api/team";
import { Button } from "../ui/Button";
import { Checkbox, Form } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { Failure } from "../ui/feedback";
import { common } from "../ui/words";
import { newOf, t } from "./words";

function NewDialog({ kind, onClose }: { kind: Kind; onClose: () => void }) {
  const [name, setName] = useState("");
  const [isAdmin, setIsAdmin] = useState(false);
  const change = useChange();
  return (
    <Dialog title={newOf[kind]} onClose={onClose}>
      <Form onSubmit={() => change.make(() => createPrincipal(kind, name.trim(), isAdmin), onClose)}>
        <label className="field">
          <span>{common.name}</span>
          <input required autoComplete="off" value={name} onChange={(event) => setName(event.target.value)} />
        </label>
        {kind !== "Groups" && <Checkbox label={t.admin} checked={isAdmin} onChange={setIsAdmin} />}
        <Failure error={change.error} />
        <Button type="submit" look="primary" busy={change.isPending}>
          {common.create}
        </Button>
      </Form>
    </Dialog>
  );
}

export function NewButton({ kind }: { kind: Kind }) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button look="primary" icon={Plus} writes onClick={() => setIsOpen(true)}>
        {newOf[kind]}
      </Button>
      {isOpen && <NewDialog kind={kind} onClose={() => setIsOpen(false)} />}
    </>
  );
}

export function DeleteButton({ principal, change }: { principal: Principal; change: ReturnType<typeof useChange> }) {
  const remove = () => {
    if (confirm(t.sureDelete(principal.label))) change.make(() => deletePrincipal(principal));
  };
  return <Button look="quiet" icon={Trash2} label={t.delete(principal.label)} writes onClick={remove} />;
}
