import { Link } from "wouter";
import { StateIcon, stateName, toneOf } from "./State";

/** One result in a strip or a grid of them. */
export function StateTile({ state, href, label }: { state: string; href: string; label: string }) {
  const name = `${label}: ${stateName(state)}`;
  return (
    <Link href={href} className={`tile ${toneOf(state)}`} aria-label={name} title={name}>
      <StateIcon state={state} />
    </Link>
  );
}
