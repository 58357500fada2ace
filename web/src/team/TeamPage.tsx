import { ScrollText } from "lucide-react";
import { Link } from "wouter";
import { kinds } from "../access/words";
import { address } from "../api/client";
import { useTeam } from "../api/team";
import { useSession } from "../shell/session";
import { Loaded } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { PageHeader, Tabs } from "../ui/layout";
import { common } from "../ui/words";
import { Accounts } from "./Accounts";
import { Groups } from "./Groups";
import { Tokens } from "./Tokens";
import { t } from "./words";

function Administration() {
  const [given] = useAddress();
  const team = useTeam();
  const tabs = Object.entries({
    users: kinds.Users,
    groups: kinds.Groups,
    services: kinds.ServicePrincipals,
    tokens: t.tokens,
  });
  const tab = tabs.find(([id]) => id === given("tab"))?.[0] ?? "users";
  return (
    <>
      <PageHeader title={common.team}>
        <Link href="/tables/system.rowcall.audit" className="button quiet">
          <ScrollText aria-hidden />
          {t.audit}
        </Link>
      </PageHeader>
      <Tabs tabs={tabs.map(([id, label]) => [id, label, address("/team", { tab: id })])} current={tab} />
      <Loaded query={team}>
        {(found) => (
          <>
            {tab === "users" && <Accounts kind="Users" team={found} />}
            {tab === "groups" && <Groups team={found} />}
            {tab === "services" && <Accounts kind="ServicePrincipals" team={found} />}
            {tab === "tokens" && <Tokens team={found} />}
          </>
        )}
      </Loaded>
    </>
  );
}

export default function TeamPage() {
  if (useSession().is_admin) return <Administration />;
  return (
    <>
      <PageHeader title={t.yourTokens} />
      <Tokens />
    </>
  );
}
