import { Bot } from "lucide-react";
import { useState } from "react";
import { useChange } from "../access/useChange";
import { addMember, ADMINS, HOME_OWNER, identitiesOf, type Principal, removeMember, setActive } from "../api/team";
import { useSession } from "../shell/session";
import { Button } from "../ui/Button";
import { Empty, Failure } from "../ui/feedback";
import { ListTable } from "../ui/ListTable";
import { common } from "../ui/words";
import { NewTokenDialog } from "./NewTokenDialog";
import { DeleteButton, NewButton } from "./principalButtons";
import { helpOf, t } from "./words";

/** The principals that can sign in: users, or service principals. */
export function Accounts({ kind, team }: { kind: "Users" | "ServicePrincipals"; team: Principal[] }) {
  const { user_name } = useSession();
  const change = useChange();
  const [holder, setHolder] = useState<Principal>();
  const accounts = team.filter((each) => each.kind === kind);
  const admins = team.find(({ id }) => id === ADMINS)?.members ?? [];
  const isService = kind === "ServicePrincipals";
  const row = (account: Principal) => {
    const { id, name, label, isActive } = account;
    const isListed = admins.includes(id);
    // The home's owner is built in, and nobody is helped to lock themselves out.
    const isFixed = id === HOME_OWNER || name === user_name;
    return (
      <tr key={id}>
        <th scope="row">{label}</th>
        {isService && <td className="mono">{name}</td>}
        <td>{identitiesOf(team, id).has(ADMINS) ? t.admin : t.member}</td>
        <td className="muted">{isActive ? t.active : t.inactive}</td>
        <td>
          <Button look="quiet" writes disabled={!isActive} onClick={() => setHolder(account)}>
            {t.newToken}
          </Button>
          {!isFixed && (
            <>
              <Button
                look="quiet"
                writes
                onClick={() => change.make(() => (isListed ? removeMember : addMember)(ADMINS, id))}
              >
                {isListed ? t.unmakeAdmin : t.makeAdmin}
              </Button>
              <Button look="quiet" writes onClick={() => change.make(() => setActive(account, !isActive))}>
                {isActive ? t.deactivate : t.activate}
              </Button>
              <DeleteButton principal={account} change={change} />
            </>
          )}
        </td>
      </tr>
    );
  };
  return (
    <section className="card">
      <div className="toolbar">
        <p className="muted grow">{helpOf[kind]}</p>
        <NewButton kind={kind} />
      </div>
      <Failure error={change.error} />
      {accounts.length === 0 ? (
        <Empty icon={Bot} title={t.noneYet} />
      ) : (
        <ListTable headings={[common.name, ...(isService ? [t.applicationId] : []), t.role, common.state]}>
          {accounts.map(row)}
        </ListTable>
      )}
      {holder && <NewTokenDialog team={team} holder={holder} onClose={() => setHolder(undefined)} />}
    </section>
  );
}
