import { useMutation } from "@tanstack/react-query";
import { PackageOpen } from "lucide-react";
import { Link } from "wouter";
import { OWN, post, refresh } from "../api/client";
import { useSession } from "../shell/session";
import { Button } from "../ui/Button";
import { Failure } from "../ui/feedback";
import { State } from "../ui/State";
import { t } from "./words";

const pictured = [
  ["NL", "EUR", "SUCCESS"],
  ["JP", "JPY", "SUCCESS"],
  ["BR", "BRL", "SUCCESS"],
  ["NO", "NOK", "PENDING"],
] as const;

export function Welcome() {
  const { is_admin } = useSession();
  const load = useMutation({ mutationFn: () => post(`${OWN}/examples`), onSuccess: () => refresh() });
  const steps = [
    ["/sql", t.stepTable, t.stepTableHelp],
    ["/workspace", t.stepCode, t.stepCodeHelp],
    ["/jobs/new", t.stepJob, t.stepJobHelp],
  ] as const;
  return (
    <>
      <section className="card welcome">
        <div className="stack">
          <h2>{t.welcome}</h2>
          <p>{t.welcomeHelp}</p>
          {is_admin ? (
            <>
              <div>
                <Button look="primary" icon={PackageOpen} writes busy={load.isPending} onClick={() => load.mutate()}>
                  {t.loadExamples}
                </Button>
              </div>
              <p className="muted">{t.examplesHelp}</p>
            </>
          ) : (
            <p className="muted">{t.noneShared}</p>
          )}
          <Failure error={load.error} />
        </div>
        <div className="welcome-picture" aria-hidden>
          {pictured.map(([market, currency, state]) => (
            <div key={market}>
              <code>{market}</code>
              <code>{currency}</code>
              <State state={state} />
            </div>
          ))}
        </div>
      </section>
      <h2>{t.ownWay}</h2>
      <ol className="steps">
        {steps.map(([href, title, help]) => (
          <li key={href}>
            <Link href={href} className="card padded">
              <strong>{title}</strong>
              <span className="muted">{help}</span>
            </Link>
          </li>
        ))}
      </ol>
    </>
  );
}
