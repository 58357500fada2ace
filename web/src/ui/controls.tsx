import { ChevronLeft, ChevronRight, Search } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Button } from "./Button";
import { common } from "./words";

export function Form({ onSubmit, children }: { onSubmit: () => void; children: ReactNode }) {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}

export function Checkbox(props: { label: string; checked: boolean; onChange: (checked: boolean) => void }) {
  return (
    <label className="check">
      <input type="checkbox" checked={props.checked} onChange={({ target }) => props.onChange(target.checked)} />
      {props.label}
    </label>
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

/** Reports its text, without the spaces around it, once the typing pauses. */
export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (text: string) => void;
}) {
  const [typed, setTyped] = useState({ text: value, isReported: true });
  const report = useEffectEvent(onChange);
  useEffect(() => {
    if (typed.isReported) return;
    const timer = setTimeout(() => {
      report(typed.text.trim());
      setTyped({ ...typed, isReported: true });
    }, 200);
    return () => clearTimeout(timer);
  }, [typed]);
  // The spaces stay in the box, since another word may follow.
  const shown = !typed.isReported || typed.text.trim() === value ? typed.text : value;
  return (
    <span className="search">
      <Search aria-hidden />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={shown}
        onChange={(event) => setTyped({ text: event.target.value, isReported: false })}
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
