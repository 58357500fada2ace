import { PrincipalField } from "../access/PrincipalField";
import type { Settings } from "../api/jobs";
import { type Principal, useTeam } from "../api/team";
import { useSession } from "../shell/session";
import { t } from "./words";

type RunAs = Settings["run_as"];

function settingFor({ kind, name }: Principal): RunAs {
  return kind === "ServicePrincipals" ? { service_principal_name: name } : { user_name: name };
}

export function RunAsField({ value, onChange }: { value: RunAs; onChange: (value: RunAs) => void }) {
  const session = useSession();
  const team = useTeam().data ?? [];
  const chosen = team.find(
    ({ name }) => name === (value?.user_name ?? value?.service_principal_name ?? value?.group_name),
  );
  const among = team.filter(
    (each) => each === chosen || (each.kind !== "Groups" && (session.is_admin || each.name === session.user_name)),
  );
  if (team.filter(({ kind }) => kind !== "Groups").length < 2) return null;
  return (
    <section className="card stack padded">
      <PrincipalField
        label={t.runAs}
        unset={t.itsOwner}
        among={among}
        value={chosen}
        onChange={(principal) => onChange(principal && settingFor(principal))}
      />
    </section>
  );
}
