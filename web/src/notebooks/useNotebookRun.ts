import { useQuery } from "@tanstack/react-query";
import { get, OWN } from "../api/client";
import { type Attempts, taskRoute } from "../api/runs";
import type { Answer } from "../api/schema";

async function readRun(runId: number) {
  const { ended } = await get<Answer<"/runs/{run_id}/progress">>(`${OWN}/runs/${runId}/progress`, { wait_ms: 400 });
  const route = taskRoute(runId, "notebook", "attempts");
  return { ended, attempt: (await get<Attempts>(route, { rows_as_texts: true, places_in_cells: true })).attempt };
}

/** Follows a notebook that runs alone, with its output so far. */
export function useNotebookRun(runId: number) {
  const { data, error } = useQuery({
    queryKey: ["notebook-run", runId],
    enabled: runId > 0,
    queryFn: () => readRun(runId),
    refetchInterval: ({ state }) => (state.error || state.data?.ended ? false : 100),
  });
  return { attempt: data?.attempt ?? undefined, isRunning: runId > 0 && !error && !data?.ended, error };
}
