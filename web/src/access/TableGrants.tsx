import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { changeGrants, getGrants, type Grant, grantWayTo } from "../api/grants";
import { labelOf, type Principal, useTeam } from "../api/team";
import { useSession } from "../shell/session";
import { Button } from "../ui/Button";
import { Checkbox, Form } from "../ui/controls";
import { Failure, Loaded } from "../ui/feedback";
import { ListTable } from "../ui/ListTable";
import { PrincipalField } from "./PrincipalField";
import { useChange } from "./useChange";
import { t } from "./words";

const privileges = ["SELECT", "MODIFY", "MANAGE"];

function Grants({ table, grants }: { table: string; grants: Grant[] }) {
  const team = useTeam();
  const { read_only } = useSession();
  const change = useChange();
  const [chosen, setChosen] = useState<Principal>();
  const [add, setAdd] = useState(["SELECT"]);
  const [withWay, setWithWay] = useState(true);
  const grant = async () => {
    if (!chosen) return;
    await changeGrants(["table", table], { principal: chosen.name, add });
    if (withWay) await grantWayTo(table, chosen.name);
    setChosen(undefined);
  };
  const revoke = ({ principal, privilege }: Grant) =>
    change.make(() => changeGrants(["table", table], { principal, remove: [privilege] }));
  return (
    <>
      {grants.length === 0 ? (
        <p>{t.noGrants}</p>
      ) : (
        <div className="card">
          <ListTable headings={[t.who, t.privilege, t.grantedOn]}>
            {grants.map((each) => (
              <tr key={JSON.stringify(each)}>
                <th scope="row">{labelOf(team.data, each.principal)}</th>
                <td className="mono">{each.privilege.replaceAll("_", " ")}</td>
                <td className="muted">{each.inheritedFrom ?? t.thisTable}</td>
                <td>
                  {each.inheritedFrom === undefined && !read_only && (
                    <Button look="quiet" onClick={() => revoke(each)}>
                      {t.revoke}
                    </Button>
                  )}
                </td>
              </tr>
            ))}
          </ListTable>
        </div>
      )}
      {!read_only && (
        <Form onSubmit={() => change.make(grant)}>
          <PrincipalField label={t.who} among={team.data ?? []} value={chosen} onChange={setChosen} />
          <div className="row" role="group" aria-label={t.privileges}>
            {privileges.map((privilege) => (
              <Checkbox
                key={privilege}
                label={privilege}
                checked={add.includes(privilege)}
                onChange={(isOn) => setAdd(isOn ? [...add, privilege] : add.filter((each) => each !== privilege))}
              />
            ))}
          </div>
          <Checkbox label={t.withWay} checked={withWay} onChange={setWithWay} />
          <Failure error={change.error ?? team.error} />
          <Button type="submit" look="primary" busy={change.isPending} disabled={add.length === 0}>
            {t.grant}
          </Button>
        </Form>
      )}
    </>
  );
}

export function TableGrants({ table }: { table: string }) {
  const grants = useQuery({ queryKey: ["grants", table], queryFn: () => getGrants("table", table) });
  return (
    <>
      <p className="muted">{t.grantsHelp}</p>
      <Loaded query={grants}>{(found) => <Grants table={table} grants={found} />}</Loaded>
    </>
  );
}
