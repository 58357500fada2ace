import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { JOBS, OWN, post, queryClient, refresh } from "../api/client";
import { getJob, type Job, mayEdit, type Parameters, type Settings } from "../api/jobs";
import { runNow, runPage } from "../api/runs";
import type { Answer } from "../api/schema";
import { useSession } from "../shell/session";
import { useDraft } from "../ui/draft";
import { useSettled } from "../ui/hooks";
import { t } from "./words";

/** A job being edited, or a new one: its settings, their problems, and what can be done with it. */
export function useJobDraft(job?: Job) {
  const [path, navigate] = useLocation();
  const draft = useDraft<Settings>(`job/${job?.job_id ?? "new"}`, job?.settings ?? { name: t.untitled });
  // A draft may be left from when the user could still edit, or by somebody else at this browser.
  const isLocked = job !== undefined && !mayEdit(job);
  const settings = isLocked ? job.settings : draft.value;
  const request = { edit_of: job?.job_id, settings: useSettled(settings, 400) };
  const check = useQuery({
    queryKey: ["validate", request],
    queryFn: () => post<Answer<"/validate", "post">>(`${OWN}/validate`, request),
    enabled: !useSession().read_only && !isLocked,
    placeholderData: keepPreviousData,
  });

  // Gives the job's id, or nothing if the user held back.
  const store = async () => {
    if (job && (isLocked || !draft.isDirty)) return job.job_id;
    if (job && !draft.mayReplace((await getJob(job.job_id)).settings)) return undefined;
    if (job) await post(`${JOBS}/reset`, { job_id: job.job_id, new_settings: settings });
    const { job_id } = job ?? (await post<Answer<"/2.2/jobs/create", "post">>(`${JOBS}/create`, settings));
    const current = await getJob(job_id);
    queryClient.setQueryData(["job", String(job_id)], current);
    draft.markSaved(settings, current.settings);
    if (!job) navigate(path.replace("/new", `/${job_id}`) + location.search, { replace: true });
    void refresh("jobs");
    return job_id;
  };
  const start = async (job_parameters?: Parameters) => {
    const job_id = await store();
    if (job_id === undefined) return;
    navigate(runPage(await runNow(job_id, job_parameters)));
  };
  const remove = async () => {
    if (!confirm(t.sureDelete)) return;
    await post(`${JOBS}/delete`, { job_id: job?.job_id });
    draft.discard();
    await refresh("jobs");
    navigate("/");
  };
  const action = useMutation({ mutationFn: (work: () => Promise<unknown>) => work() });

  return {
    draft,
    settings,
    isLocked,
    problems: check.data?.problems.filter((problem) => problem.code !== "NO_TASKS") ?? [],
    isBusy: action.isPending,
    error: action.error,
    change: (changes: Partial<Settings>) => {
      if (action.isError) action.reset();
      draft.set({ ...settings, ...changes });
    },
    save: () => action.mutate(store),
    run: (parameters?: Parameters) => action.mutate(() => start(parameters)),
    remove: () => action.mutate(remove),
  };
}
