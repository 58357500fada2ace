import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { useChange } from "../access/useChange";
import { labelOf, type Principal } from "../api/team";
import { listTokens, revokeToken, type Token } from "../api/tokens";
import { Button } from "../ui/Button";
import { Empty, Failure, Loaded } from "../ui/feedback";
import { formatTime } from "../ui/format";
import { ListTable } from "../ui/ListTable";
import { common } from "../ui/words";
import { NewTokenDialog } from "./NewTokenDialog";
import { t } from "./words";

/** Everyone's for an administrator, who passes the team. Otherwise the caller's own. */
export function Tokens({ team }: { team?: Principal[] }) {
  const isAdmin = team !== undefined;
  const tokens = useQuery({ queryKey: ["tokens", isAdmin], queryFn: () => listTokens(isAdmin) });
  const change = useChange();
  const [isCreating, setCreating] = useState(false);
  const revoke = ({ token_id }: Token) => {
    if (confirm(t.sureRevoke)) change.make(() => revokeToken(isAdmin, token_id));
  };
  const row = (token: Token) => (
    <tr key={token.token_id}>
      {isAdmin && <td>{labelOf(team, token.created_by_username)}</td>}
      <th scope="row" className="mono">
        {token.token_id}
      </th>
      <td>{token.comment}</td>
      <td className="muted">{token.read_only ? t.readOnly : t.full}</td>
      <td className="muted">{formatTime(token.creation_time)}</td>
      <td className="muted">{token.expiry_time > 0 ? formatTime(token.expiry_time) : t.never}</td>
      <td>
        <Button look="quiet" writes onClick={() => revoke(token)}>
          {t.revoke}
        </Button>
      </td>
    </tr>
  );
  return (
    <section className="card">
      <div className="toolbar">
        <p className="muted grow">{t.tokensHelp}</p>
        <Button look="primary" icon={Plus} writes onClick={() => setCreating(true)}>
          {t.newToken}
        </Button>
      </div>
      <Failure error={change.error} />
      <Loaded query={tokens}>
        {(found) =>
          found.length === 0 ? (
            <Empty icon={KeyRound} title={t.noneYet} />
          ) : (
            <ListTable
              headings={[...(isAdmin ? [t.holder] : []), common.name, t.comment, t.scope, t.created, t.expires]}
            >
              {found.map(row)}
            </ListTable>
          )
        }
      </Loaded>
      {isCreating && <NewTokenDialog team={team} onClose={() => setCreating(false)} />}
    </section>
  );
}
