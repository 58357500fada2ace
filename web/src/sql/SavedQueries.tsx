import { FileCode2, Folder, Plus } from "lucide-react";
import { Link } from "wouter";
import { type SavedQuery, useSavedQueries } from "../api/sql";
import { Loaded } from "../ui/feedback";
import { t } from "./words";

function Folders({ queries, currentId }: { queries: SavedQuery[]; currentId?: string }) {
  const folders = Map.groupBy(queries, ({ parent_path = "" }) => parent_path);
  return [...folders.keys()].sort().map((folder) => (
    <div key={folder}>
      {folder && (
        <h3 className="query-folder muted" title={folder}>
          <Folder aria-hidden />
          <span className="clip">{folder.replace(/^\/Workspace\//, "")}</span>
        </h3>
      )}
      <ul className={folder && "branch"} aria-label={folder || undefined}>
        {folders.get(folder)?.map(({ id, display_name }) => (
          <li key={id}>
            <Link href={`/sql/${id}`} className="item" aria-current={id === currentId ? "page" : undefined}>
              <FileCode2 aria-hidden />
              <span className="clip">{display_name}</span>
            </Link>
          </li>
        ))}
      </ul>
    </div>
  ));
}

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
            <div className="saved-queries">
              <Folders queries={queries} currentId={currentId} />
            </div>
          )
        }
      </Loaded>
    </section>
  );
}
