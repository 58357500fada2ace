import { useLocation } from "wouter";
import { hasStatus, post, queryClient, refresh, send } from "../api/client";
import { getQuery, QUERIES, type SavedQuery, updateQuery } from "../api/sql";
import { fullPath } from "../api/workspace";
import { useDraft } from "../ui/draft";
import { useAction } from "../ui/hooks";
import { t } from "./words";

interface Editable {
  display_name?: string;
  query_text: string;
}

function editable(query?: SavedQuery): Editable {
  return { display_name: query?.display_name, query_text: query?.query_text ?? "" };
}

function describe({ display_name = t.newQuery, query_text }: Editable): string {
  return `-- ${display_name}\n${query_text}`;
}

function remember(query: SavedQuery) {
  queryClient.setQueryData(["query", query.id], query);
}

/** A query being edited, or a new one, and what can be done with it. */
export function useQueryDraft(saved: SavedQuery | undefined, isLocked: boolean) {
  const [, navigate] = useLocation();
  const draft = useDraft(`query/${saved?.id ?? "new"}`, editable(saved), { isLocked, describe });
  const { display_name = t.newQuery, query_text } = draft.value;
  const action = useAction();

  const create = async () => {
    const { catalog, schema, parent_path } = saved ?? {};
    const query = await post<SavedQuery>(QUERIES, {
      query: { display_name, query_text, catalog, schema, parent_path },
      auto_resolve_display_name: saved !== undefined || draft.value.display_name === undefined,
    });
    remember(query);
    draft.markSaved(draft.value, editable(query), `query/${query.id}`);
    navigate(`/sql/${query.id}${location.search}`);
    await refresh("queries");
  };
  const update = async (old: SavedQuery) => {
    try {
      const current = await getQuery(old.id);
      if (current.lifecycle_state === "TRASHED") {
        remember(current);
      } else if (draft.mayReplace(editable(current))) {
        const query = await updateQuery(old.id, { display_name, query_text });
        remember(query);
        draft.markSaved(draft.value, editable(query));
      }
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      remember({ ...old, lifecycle_state: "TRASHED" });
    }
    await refresh("queries");
  };
  const remove = async (id: string) => {
    if (!confirm(t.sureDelete)) return;
    await send("DELETE", `${QUERIES}/${id}`);
    draft.discard();
    navigate("/sql");
    await refresh("queries");
  };

  return {
    draft,
    name: display_name,
    text: query_text,
    isBusy: action.isPending,
    error: action.error,
    save: () => action.start(() => (saved ? update(saved) : create())),
    saveAsNew: () => action.start(create),
    remove: (id: string) => action.start(() => remove(id)),
    move: async (id: string, name: string, folder: string) => {
      const query = await updateQuery(id, { display_name: name, parent_path: folder && fullPath(folder) });
      remember(query);
      draft.amend((value) => ({ ...value, display_name: query.display_name }));
      await refresh("queries");
    },
  };
}
