import { ChevronLeft, ChevronRight, Pencil, Search } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Link } from "wouter";
import { Button } from "./Button";
import { common, defineWords } from "./words";

const t = defineWords({ trail: ["Breadcrumbs", "現在の位置"], views: ["Views", "表示の切り替え"] });

interface HeaderProps {
  title: string;
  /** Lets the user type over the title. */
  rename?: { label: string; onChange: (name: string) => void };
  trail?: [label: string, href: string][];
  badge?: ReactNode;
  children?: ReactNode;
}

export function PageHeader({ title, rename, trail, badge, children }: HeaderProps) {
  useEffect(() => {
    document.title = `${title} · Rowcall`;
  }, [title]);
  return (
    <header className="page-header">
      {trail && (
        <nav className="trail" aria-label={t.trail}>
          {trail.map(([label, href]) => (
            <Link key={href} href={href}>
              {label}
            </Link>
          ))}
        </nav>
      )}
      <div className="row">
        <h1 className={rename && "unseen"}>{title || rename?.label}</h1>
        {rename && (
          <label className="title-field">
            <input
              className="title-input"
              aria-label={rename.label}
              value={title}
              onChange={(event) => rename.onChange(event.target.value)}
            />
            <Pencil aria-hidden className="muted" />
          </label>
        )}
        {badge}
        <div className="row push">{children}</div>
      </div>
    </header>
  );
}

export function Tabs({ tabs, current }: { tabs: [id: string, label: string, href: string][]; current: string }) {
  return (
    <nav className="tabs" aria-label={t.views}>
      {tabs.map(([id, label, href]) => (
        <Link key={id} href={href} aria-current={id === current ? "page" : undefined}>
          {label}
        </Link>
      ))}
    </nav>
  );
}

export function Segments(props: {
  options: [id: string, label: string][];
  value: string;
  onChange: (id: string) => void;
}) {
  return (
    <div className="segments">
      {props.options.map(([id, label]) => (
        <button key={id} type="button" aria-pressed={id === props.value} onClick={() => props.onChange(id)}>
          {label}
        </button>
      ))}
    </div>
  );
}

export function Facts({ facts }: { facts: [name: string, value: ReactNode][] }) {
  return (
    <dl className="facts">
      {facts.map(([name, value], index) => (
        <div key={index}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Reports its text once the typing pauses. */
export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (text: string) => void;
}) {
  const [typed, setTyped] = useState<string>();
  const report = useEffectEvent(onChange);
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      report(typed);
      setTyped(undefined);
    }, 200);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <span className="search">
      <Search aria-hidden />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
      />
    </span>
  );
}

export function Pager({
  page,
  hasMore,
  onChange,
}: {
  page: number;
  hasMore: boolean;
  onChange: (page: string) => void;
}) {
  if (page === 0 && !hasMore) return null;
  return (
    <div className="toolbar pager">
      <Button icon={ChevronLeft} disabled={page === 0} onClick={() => onChange(page > 1 ? String(page - 1) : "")}>
        {common.previous}
      </Button>
      <Button icon={ChevronRight} disabled={!hasMore} onClick={() => onChange(String(page + 1))}>
        {common.next}
      </Button>
    </div>
  );
}
