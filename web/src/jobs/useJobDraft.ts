import { useMutation } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { ApiError, JOBS, post, queryClient, refresh } from "../api/client";
import { getJob, type Job, mayEdit, type Parameters, type Settings } from "../api/jobs";
import { runNow, runPage } from "../api/runs";
import type { Answer } from "../api/schema";
import { useSession } from "../shell/session";
import { useDraft } from "../ui/draft";
import type { TriggerSetting } from "./triggers";
import { nameProblems, useProblems } from "./useProblems";
import { t } from "./words";

/** A job being edited, or a new one: its settings, their problems, and what can be done with it. */
export function useJobDraft(job?: Job) {
  const [path, navigate] = useLocation();
  const saved = job?.settings ?? { name: t.untitled };
  const draft = useDraft<Settings>(`job/${job?.job_id ?? "new"}`, saved);
  // A draft may be left from when the user could still edit, or by somebody else at this browser.
  const isLocked = useSession().read_only || (job !== undefined && !mayEdit(job));
  const settings = isLocked ? saved : draft.value;
  const isDirty = draft.isDirty && !isLocked;
  const problems = useProblems(job?.job_id, settings, !isLocked);

  const reload = async (jobId: number) => {
    const current = await getJob(jobId);
    queryClient.setQueryData(["job", String(jobId)], current);
    return current;
  };
  // Gives the job's id, or nothing if the user held back.
  const store = async () => {
    if (job && !isDirty) return job.job_id;
    if (nameProblems(settings).length > 0) throw new ApiError(400, t.needsName, nameProblems(settings));
    if (job && !draft.mayReplace((await getJob(job.job_id)).settings)) return undefined;
    if (job) await post(`${JOBS}/reset`, { job_id: job.job_id, new_settings: settings });
    const { job_id } = job ?? (await post<Answer<"/2.2/jobs/create", "post">>(`${JOBS}/create`, settings));
    draft.markSaved(settings, (await reload(job_id)).settings, `job/${job_id}`);
    if (!job) navigate(path.replace("/new", `/${job_id}`) + location.search, { replace: true });
    void refresh("jobs");
    return job_id;
  };
  const start = async (job_parameters?: Parameters) => {
    // Nothing is saved first, so the server may hold another version than the page does.
    if (job && !isDirty && JSON.stringify((await reload(job.job_id)).settings) !== JSON.stringify(settings)) {
      throw new Error(t.changedElsewhere);
    }
    const job_id = await store();
    if (job_id === undefined) return;
    navigate(runPage(await runNow(job_id, job_parameters)));
  };
  const pause = async (name: TriggerSetting, isPaused: boolean) => {
    if (!job || (job.source === "DEPLOYMENT" && !confirm(t.surePause))) return;
    const current = (await reload(job.job_id)).settings[name];
    if (!current) throw new Error(t.changedElsewhere);
    const new_settings = { [name]: { ...current, pause_status: isPaused ? "PAUSED" : "UNPAUSED" } };
    await post(`${JOBS}/update`, { job_id: job.job_id, new_settings });
    await reload(job.job_id);
    void refresh("jobs");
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
    isDirty,
    problems,
    isBusy: action.isPending,
    error: action.error,
    change: (changes: Partial<Settings>) => {
      if (action.isError) action.reset();
      draft.set({ ...settings, ...changes });
    },
    save: () => action.mutate(store),
    run: (parameters?: Parameters) => action.mutate(() => start(parameters)),
    pause: (name: TriggerSetting, isPaused: boolean) => action.mutate(() => pause(name, isPaused)),
    remove: () => action.mutate(remove),
  };
}
