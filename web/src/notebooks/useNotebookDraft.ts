import { hasStatus, queryClient, refresh } from "../api/client";
import { type Cell, type Notebook, readNotebook, writeNotebook } from "../api/workspace";
import { useDraft } from "../ui/draft";
import { draftName } from "./drafts";

function describe(cells: Cell[]): string {
  return cells.map(({ title, text }) => `${`──── ${title}`.trim()}\n${text}`).join("\n");
}

/** `isGone` says that the notebook was deleted or moved after it was read. Saving then makes it again. */
export function useNotebookDraft(path: string, notebook: Notebook, isLocked: boolean, isGone: boolean) {
  const draft = useDraft(draftName(path), notebook.cells, { isLocked, describe });
  const cells = draft.value;

  const write = async (version?: string) => {
    // The server would count empty cells in an error's place, though it never shows them again.
    const filled = cells.filter(({ text }) => text.trim() !== "");
    const current = await writeNotebook(path, notebook.language, filled, version);
    await queryClient.cancelQueries({ queryKey: ["notebook", path] });
    queryClient.setQueryData(["notebook", path], current);
    draft.markSaved(cells, current.cells);
    return current.version;
  };
  const replace = async () => {
    const current = await readNotebook(path);
    return draft.mayReplace(current.cells) ? write(current.version) : undefined;
  };

  /** Gives the version that is on screen, or nothing if that could not be saved. */
  const store = async (): Promise<string | undefined> => {
    if (isGone) return write();
    if (!draft.isDirty) return notebook.version;
    try {
      return await replace();
    } catch (error) {
      if (hasStatus(error, 409)) return replace(); // Another save came between the reading and the writing.
      if (!hasStatus(error, 404)) throw error;
      await refresh("notebook", path);
      return undefined;
    }
  };
  return { draft, store };
}
