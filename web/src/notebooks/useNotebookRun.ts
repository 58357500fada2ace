import { useQuery } from "@tanstack/react-query";
import { get, OWN } from "../api/client";
import { type Attempts, taskRoute } from "../api/runs";
import type { Answer } from "../api/schema";

/** Follows a notebook that runs alone. Its cells' output arrives when it ends. */
export function useNotebookRun(runId: number) {
  return useQuery({
    queryKey: ["notebook-run", runId],
    enabled: runId > 0,
    queryFn: async ({ signal }) => {
      let progress;
      do progress = await get<Answer<"/runs/{run_id}/progress">>(`${OWN}/runs/${runId}/progress`, { wait_ms: 3000 });
      while (!progress.ended && !signal.aborted);
      return (await get<Attempts>(taskRoute(runId, "notebook", "attempts"), { rows_as_texts: true })).attempt;
    },
  });
}
