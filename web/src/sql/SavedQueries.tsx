import { FileCode2, Plus } from "lucide-react";
import { Link } from "wouter";
import { useSavedQueries } from "../api/sql";
import { Loaded } from "../ui/feedback";
import { t } from "./words";

export function SavedQueries({ currentId }: { currentId?: string }) {
  return (
    <section className="card side-list">
      <div className="row">
        <h2 className="grow">{t.saved}</h2>
        <Link href="/sql" className="button quiet icon-only" aria-label={t.newQuery} title={t.newQuery}>
          <Plus aria-hidden />
        </Link>
      </div>
      <Loaded query={useSavedQueries()}>
        {(queries) =>
          queries.length === 0 ? (
            <p className="muted">{t.noneSaved}</p>
          ) : (
            <ul className="saved-queries">
              {queries.map(({ id, display_name }) => (
                <li key={id}>
                  <Link href={`/sql/${id}`} className="item" aria-current={id === currentId ? "page" : undefined}>
                    <FileCode2 aria-hidden />
                    <span className="clip">{display_name}</span>
                  </Link>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </section>
  );
}
