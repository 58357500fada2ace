import { X } from "lucide-react";
import { useState } from "react";
import "../access/access.css";
import { PrincipalField } from "../access/PrincipalField";
import { useChange } from "../access/useChange";
import { addMember, ADMINS, EVERYONE, HOME_OWNER, identitiesOf, type Principal, removeMember } from "../api/team";
import { Button } from "../ui/Button";
import { Form } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { Failure } from "../ui/feedback";
import { ListTable } from "../ui/ListTable";
import { common } from "../ui/words";
import { DeleteButton, NewButton } from "./principalButtons";
import { helpOf, t } from "./words";

function membersOf(team: Principal[], group: Principal): Principal[] {
  return team.filter(({ id }) => group.members.includes(id));
}

function MembersDialog({ team, group, onClose }: { team: Principal[]; group: Principal; onClose: () => void }) {
  const change = useChange();
  const [chosen, setChosen] = useState<Principal>();
  const members = membersOf(team, group);
  const holders = identitiesOf(team, group.id); // A group cannot hold one that holds it.
  const others = team.filter((each) => !members.includes(each) && !holders.has(each.id));
  const add = () => {
    if (!chosen) return;
    change.make(
      () => addMember(group.id, chosen.id),
      () => setChosen(undefined),
    );
  };
  return (
    <Dialog title={t.membersOf(group.label)} onClose={onClose}>
      {members.length > 0 && (
        <div className="card">
          <ListTable headings={[common.name]}>
            {members.map(({ id, label }) => (
              <tr key={id}>
                <th scope="row">{label}</th>
                <td>
                  {(group.id !== ADMINS || id !== HOME_OWNER) && (
                    <Button
                      look="quiet"
                      icon={X}
                      label={t.removeMember(label)}
                      onClick={() => change.make(() => removeMember(group.id, id))}
                    />
                  )}
                </td>
              </tr>
            ))}
          </ListTable>
        </div>
      )}
      <Failure error={change.error} />
      <Form onSubmit={add}>
        <div className="row give">
          <PrincipalField label={t.newMember} among={others} value={chosen} onChange={setChosen} />
          <Button type="submit" look="primary" busy={change.isPending}>
            {common.add}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

export function Groups({ team }: { team: Principal[] }) {
  const change = useChange();
  const [openId, setOpenId] = useState<string>();
  const groups = team.filter(({ kind }) => kind === "Groups");
  const open = groups.find(({ id }) => id === openId);
  const listMembers = (group: Principal) =>
    membersOf(team, group)
      .map(({ label }) => label)
      .join(", ");
  return (
    <section className="card">
      <div className="toolbar">
        <p className="muted grow">{helpOf.Groups}</p>
        <NewButton kind="Groups" />
      </div>
      <Failure error={change.error} />
      <ListTable headings={[common.name, t.members]}>
        {groups.map((group) => (
          <tr key={group.id}>
            <th scope="row">{group.label}</th>
            <td className="muted">{group.id === EVERYONE ? t.everyone : listMembers(group)}</td>
            <td>
              {group.id !== EVERYONE && (
                <Button look="quiet" writes onClick={() => setOpenId(group.id)}>
                  {t.editMembers}
                </Button>
              )}
              {group.id !== EVERYONE && group.id !== ADMINS && <DeleteButton principal={group} change={change} />}
            </td>
          </tr>
        ))}
      </ListTable>
      {open && <MembersDialog team={team} group={open} onClose={() => setOpenId(undefined)} />}
    </section>
  );
}
