import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Activity } from "lucide-react";
import { Link } from "wouter";
import { get, OWN } from "../api/client";
import { useJobs } from "../api/jobs";
import { runPage, type RunSummary, stateOf } from "../api/runs";
import type { Answer } from "../api/schema";
import { Pager } from "../ui/controls";
import { Empty, Loaded, NoMatch } from "../ui/feedback";
import { formatSpan, formatTime } from "../ui/format";
import { useAddress } from "../ui/hooks";
import { PageHeader } from "../ui/layout";
import { State, StateOptions } from "../ui/State";
import { common, wordFor } from "../ui/words";
import { t, triggers } from "./words";

const states = ["RUNNING", "QUEUED", "SUCCESS", "SUCCESS_WITH_FAILURES", "FAILED", "TIMEDOUT", "CANCELED"];

function Filters({ withJob }: { withJob: boolean }) {
  const [given, change] = useAddress();
  const jobs = useJobs().data ?? [];
  const bind = (name: string, label: string) => ({
    "aria-label": label,
    value: given(name),
    onChange: (event: { target: HTMLSelectElement }) => change({ [name]: event.target.value, page: "" }),
  });
  return (
    <>
      {withJob && (
        <select {...bind("job", t.job)}>
          <option value="">{t.allJobs}</option>
          {jobs.map((job) => (
            <option key={job.job_id} value={job.job_id}>
              {job.settings.name}
            </option>
          ))}
        </select>
      )}
      <select {...bind("state", common.state)}>
        <option value="">{t.anyState}</option>
        <StateOptions states={states} />
      </select>
      <select {...bind("hours", t.period)}>
        <option value="">{t.anyTime}</option>
        <option value="1">{t.lastHour}</option>
        <option value="24">{t.lastDay}</option>
        <option value="168">{t.lastWeek}</option>
      </select>
    </>
  );
}

function RunTable({ runs }: { runs: RunSummary[] }) {
  return (
    <div className="wide-table">
      <table className="roomy">
        <thead>
          <tr>
            <th>{t.run}</th>
            <th>{common.state}</th>
            <th>{t.trigger}</th>
            <th>{common.started}</th>
            <th className="number">{common.duration}</th>
          </tr>
        </thead>
        <tbody>
          {runs.map((run) => (
            <tr key={run.run_id}>
              <th scope="row">
                <Link href={runPage(run.run_id)}>
                  <span className="run-number">#{run.run_id}</span> {run.run_name}
                </Link>
              </th>
              <td>
                <State state={stateOf(run)} />
              </td>
              <td className="muted">{wordFor(triggers, run.trigger)}</td>
              <td className="muted">{formatTime(run.start_time)}</td>
              <td className="number">{formatSpan(run)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function RunList({ jobId, heading, pageSize = 25 }: { jobId?: number; heading?: string; pageSize?: number }) {
  const [given, change] = useAddress();
  const page = Number(given("page"));
  const hours = Number(given("hours"));
  const filter = { job_id: jobId ?? given("job"), state: given("state"), limit: pageSize, offset: page * pageSize };
  const runs = useQuery({
    queryKey: ["runs", filter, hours],
    queryFn: () =>
      get<Answer<"/runs">>(`${OWN}/runs`, {
        ...filter,
        start_time_from: hours ? Date.now() - hours * 3_600_000 : undefined,
      }),
    placeholderData: keepPreviousData,
    refetchInterval: 2000,
  });
  const isFiltered = ["job", "state", "hours", "page"].some(given);
  const nothing = isFiltered ? <NoMatch /> : <Empty icon={Activity} title={t.noRuns} help={t.noRunsHelp} />;
  return (
    <section className="card">
      <div className="toolbar">
        {heading && <h2 className="grow">{heading}</h2>}
        <Filters withJob={jobId === undefined} />
      </div>
      <Loaded query={runs}>{(found) => (found.runs.length > 0 ? <RunTable runs={found.runs} /> : nothing)}</Loaded>
      <Pager page={page} hasMore={runs.data?.has_more ?? false} onChange={(next) => change({ page: next })} />
    </section>
  );
}

export function RunsPage() {
  return (
    <>
      <PageHeader title={common.runs} />
      <RunList />
    </>
  );
}
