import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { Link, useLocation } from "wouter";
import { get, OWN } from "../api/client";
import { type Job, mayRun } from "../api/jobs";
import { runNow, runPage, type RunSummary, stateOf } from "../api/runs";
import type { Answer } from "../api/schema";
import { Button } from "../ui/Button";
import { Pager, SearchBox } from "../ui/controls";
import { Failure, NoMatch } from "../ui/feedback";
import { formatTime } from "../ui/format";
import { useAddress } from "../ui/hooks";
import { State } from "../ui/State";
import { StateTile } from "../ui/StateTile";
import { common } from "../ui/words";
import { t, triggers } from "./words";

const PAGE_SIZE = 15;

function nextFiring({ settings, source, next_fire_time, trigger_problem }: Job): string {
  const trigger = settings.schedule ?? settings.trigger ?? settings.continuous;
  if (trigger_problem) return trigger_problem;
  if (next_fire_time || !trigger || source === "FILES") return formatTime(next_fire_time);
  if (trigger.pause_status === "PAUSED") return t.paused;
  return settings.continuous ? triggers.CONTINUOUS : settings.trigger ? t.onChange : formatTime(undefined);
}

function JobRow({ job, runs, onRun }: { job: Job; runs?: RunSummary[]; onRun: () => void }) {
  const latest = runs?.[0];
  return (
    <tr>
      <th scope="row">
        <Link href={`/jobs/${job.job_id}`}>{job.settings.name}</Link>
      </th>
      <td>
        <div className="strip">
          {runs?.map((run) => (
            <StateTile
              key={run.run_id}
              state={stateOf(run)}
              href={runPage(run.run_id)}
              label={common.runNumber(run.run_id)}
            />
          ))}
        </div>
      </td>
      <td>{latest ? <State state={stateOf(latest)} /> : runs && <span className="muted">{t.never}</span>}</td>
      <td className="muted" title={job.trigger_problem}>
        {nextFiring(job)}
      </td>
      <td className="number">
        {mayRun(job) && (
          <Button look="quiet" icon={Play} writes onClick={onRun}>
            {t.runNow}
          </Button>
        )}
      </td>
    </tr>
  );
}

export function JobList({ jobs }: { jobs: Job[] }) {
  const [, navigate] = useLocation();
  const [given, change] = useAddress();
  const page = Number(given("jobs_page"));
  const found = jobs.filter((job) => job.settings.name.toLowerCase().includes(given("name").toLowerCase()));
  const shown = found.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  const ids = shown.map((job) => job.job_id);
  const recent = useQuery({
    queryKey: ["runs", "recent", ids],
    queryFn: () => get<Answer<"/recent-runs">>(`${OWN}/recent-runs`, { job_id: ids }),
    placeholderData: keepPreviousData,
    refetchInterval: 2000,
  });
  const start = useMutation({
    mutationFn: (job: Job) => runNow(job.job_id),
    onSuccess: (runId) => navigate(runPage(runId)),
  });
  return (
    <section className="card">
      <div className="toolbar">
        <h2 className="grow">{common.jobs}</h2>
        <SearchBox label={t.searchJobs} value={given("name")} onChange={(name) => change({ name, jobs_page: "" })} />
      </div>
      <Failure error={start.error} />
      {shown.length === 0 ? (
        <NoMatch />
      ) : (
        <div className="wide-table">
          <table className="roomy">
            <thead>
              <tr>
                <th>{common.name}</th>
                <th>{t.recent}</th>
                <th>{t.latest}</th>
                <th>{t.nextFiring}</th>
                <th>
                  <span className="unseen">{common.actions}</span>
                </th>
              </tr>
            </thead>
            <tbody>
              {shown.map((job) => (
                <JobRow
                  key={job.job_id}
                  job={job}
                  runs={recent.data?.runs.filter((run) => run.job_id === job.job_id)}
                  onRun={() => {
                    if (!start.isPending) start.mutate(job);
                  }}
                />
              ))}
            </tbody>
          </table>
        </div>
      )}
      <Pager
        page={page}
        hasMore={found.length > (page + 1) * PAGE_SIZE}
        onChange={(jobs_page) => change({ jobs_page })}
      />
    </section>
  );
}
