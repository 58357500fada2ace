import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { get, OWN } from "../api/client";
import { blankParameters, type Job, mayRun, type Parameters } from "../api/jobs";
import { runNow, runPage, type RunSummary, stateOf } from "../api/runs";
import type { Answer } from "../api/schema";
import { RunWithDialog } from "../jobs/RunWithDialog";
import { canFire, triggersOf } from "../jobs/triggers";
import { translate } from "../messages/translate";
import { Button } from "../ui/Button";
import { Pager, SearchBox } from "../ui/controls";
import { Failure, NoMatch } from "../ui/feedback";
import { formatTime } from "../ui/format";
import { useAddress } from "../ui/hooks";
import { State } from "../ui/State";
import { StateTile } from "../ui/StateTile";
import { common } from "../ui/words";
import { t } from "./words";

const PAGE_SIZE = 15;

function NextFiring({ job }: { job: Job }) {
  const triggers = triggersOf(job.settings);
  const going = triggers.filter(({ isPaused }) => !isPaused);
  const next = () => {
    if (job.trigger_problem) return translate(job.trigger_problem);
    if (job.next_fire_time || triggers.length === 0) return formatTime(job.next_fire_time);
    return !canFire(job) ? t.notDeployed : going.length === 0 && t.paused;
  };
  return (
    <td className="muted firing" title={job.trigger_problem}>
      {next()}
      {triggers.map(({ name, text, isPaused }) => (
        <small key={name} className="clip" title={text}>
          {isPaused && going.length > 0 ? `${text} · ${t.paused}` : text}
        </small>
      ))}
    </td>
  );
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
      <NextFiring job={job} />
      <td className="number run-now">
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
  const found = jobs.filter((job) => job.settings.name.toLowerCase().includes(given("name").trim().toLowerCase()));
  const shown = found.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  const ids = shown.map((job) => job.job_id);
  const recent = useQuery({
    queryKey: ["runs", "recent", ids],
    queryFn: () => get<Answer<"/recent-runs">>(`${OWN}/recent-runs`, { job_id: ids }),
    placeholderData: keepPreviousData,
    refetchInterval: 2000,
  });
  const [asked, setAsked] = useState<Job>();
  const start = useMutation({
    mutationFn: ({ job, parameters }: { job: Job; parameters?: Parameters }) => runNow(job.job_id, parameters),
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
                    if (blankParameters(job.settings).length > 0) setAsked(job);
                    else if (!start.isPending) start.mutate({ job });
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
      {asked && (
        <RunWithDialog
          settings={asked.settings}
          onRun={(parameters) => start.mutate({ job: asked, parameters })}
          onClose={() => setAsked(undefined)}
        />
      )}
    </section>
  );
}
