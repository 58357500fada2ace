import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { get } from "../api/client";
import type { Run } from "../api/runs";
import type { Answer } from "../api/schema";

const ALL_MAX = 1000; // One page of the server's.

export type Selection = ReturnType<typeof useSelection>;

/** The iterations chosen for a rerun. `query` finds the `total` that the table shows. */
export function useSelection(run: Run, route: string, query: Parameters<typeof get>[1], total: number) {
  const [selected, setSelected] = useState<ReadonlySet<number>>(new Set());
  const [endTime, setEndTime] = useState(run.end_time);
  const clear = () => setSelected(new Set());
  if (endTime !== run.end_time) {
    setEndTime(run.end_time);
    if (endTime !== 0) clear(); // A rerun has begun.
  }
  const all = useMutation({
    mutationFn: () => get<Answer<"/runs/{run_id}/tasks/{task_key}/iterations">>(route, { ...query, limit: ALL_MAX }),
    onSuccess: ({ iterations }) => setSelected(new Set(iterations.map((each) => each.index))),
  });
  return {
    selected,
    clear,
    error: all.error,
    /** Absent if they are too many. */
    selectAll: total <= ALL_MAX ? () => all.mutate() : undefined,
    toggle: (index: number) => {
      const next = new Set(selected);
      if (!next.delete(index)) next.add(index);
      setSelected(next);
    },
  };
}
