import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { get, JOBS } from "../api/client";
import { getJob, mayRun } from "../api/jobs";
import { hasEnded, type Run } from "../api/runs";
import { useSession } from "../shell/session";
import { useAddress } from "../ui/hooks";

// An ended run is still watched, since anyone may repair it.
export function useRun(id: string) {
  return useQuery({
    queryKey: ["run", id],
    queryFn: () => get<Run>(`${JOBS}/runs/get`, { run_id: id }),
    refetchInterval: ({ state }) => (state.data && !hasEnded(state.data) ? 400 : 4000),
  });
}

/** Whether to offer cancelling and rerunning. Where there is no job to ask, the server has the last word. */
export function useMayManage(run: Run): boolean {
  const asks = !useSession().is_admin && run.run_type === "JOB_RUN";
  const job = useQuery({ queryKey: ["job", String(run.job_id)], queryFn: () => getJob(run.job_id), enabled: asks });
  return !asks || (job.data ? mayRun(job.data) : job.isError);
}

/** The search, state, kind of error and order in the address, as the routes of a loop take them. */
export function useIterationFilter() {
  const [given] = useAddress();
  // A loop's count of failures includes its timeouts.
  const state = given("state") === "FAILED" ? ["FAILED", "TIMEDOUT"] : given("state");
  return {
    search: given("search").trim(),
    state,
    error_kind: given("error"),
    sort: given("sort"),
    descending: given("descending"),
  };
}

/** A part of a run: read again and again while the run is live, and once more each time that it ends. */
export function useRunPart<Part>(run: Run, url: string, intervalMs = 700) {
  return useQuery({
    queryKey: ["run-part", url, run.end_time],
    queryFn: () => get<Part>(url),
    placeholderData: keepPreviousData,
    refetchInterval: hasEnded(run) ? false : intervalMs,
  });
}
