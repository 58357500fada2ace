import { useQuery } from "@tanstack/react-query";
import { Play, SlidersHorizontal, Trash2 } from "lucide-react";
import { useState } from "react";
import { PermissionsButton } from "../access/PermissionsButton";
import { getJob, type Job, mayRun } from "../api/jobs";
import { RowHistory } from "../history/RowHistory";
import { RunList } from "../home/RunList";
import { Button } from "../ui/Button";
import { UnsavedMark } from "../ui/draft";
import { Failure, Loaded, Notice } from "../ui/feedback";
import { PageHeader, Tabs } from "../ui/layout";
import { Locked } from "../ui/Locked";
import { common } from "../ui/words";
import "./jobs.css";
import { PreviewTab } from "./PreviewTab";
import { ProblemsContext } from "./problems";
import { ScopeContext } from "./references";
import { RunWithDialog } from "./RunWithDialog";
import { SettingsTab } from "./SettingsTab";
import { SourceTab } from "./SourceTab";
import { TasksTab } from "./TasksTab";
import { useJobDraft } from "./useJobDraft";
import { t } from "./words";

function JobEditor({ job, tab: asked }: { job?: Job; tab?: string }) {
  const { draft, settings, isLocked, problems, isBusy, error, change, save, run, remove } = useJobDraft(job);
  const [asksParameters, setAsksParameters] = useState(false);
  const isRunnable = !job || mayRun(job);
  const jobId = job?.job_id;
  const tabs = Object.entries({
    tasks: t.tasks,
    settings: t.settings,
    preview: t.preview,
    source: t.source,
    ...(job && { runs: common.runs, history: common.rowHistory }),
  });
  const tab = tabs.find(([id]) => id === asked)?.[0] ?? "tasks";
  return (
    <>
      <PageHeader
        title={settings.name}
        rename={isLocked ? undefined : { label: t.jobName, onChange: (name) => change({ name }) }}
        trail={[[common.jobs, "/"]]}
        badge={job?.run_as_user_name && <span className="muted">{t.runsAs(job.run_as_user_name)}</span>}
      >
        {!isLocked && <UnsavedMark draft={draft} />}
        {job && !isLocked && (
          <>
            <PermissionsButton type="jobs" id={String(job.job_id)} name={job.settings.name} />
            <Button look="quiet" icon={Trash2} label={t.deleteJob} writes onClick={remove} />
          </>
        )}
        {isRunnable && Boolean(settings.parameters?.length) && (
          <Button
            look="quiet"
            icon={SlidersHorizontal}
            label={t.runWith}
            writes
            onClick={() => setAsksParameters(true)}
          />
        )}
        {!isLocked && (
          <Button writes busy={isBusy} onClick={save}>
            {common.save}
          </Button>
        )}
        {isRunnable && (
          <Button
            look="primary"
            icon={Play}
            writes
            busy={isBusy}
            disabled={!settings.tasks?.length}
            onClick={() => run()}
          >
            {t.runNow}
          </Button>
        )}
      </PageHeader>
      <Tabs tabs={tabs.map(([id, label]) => [id, label, `/jobs/${jobId ?? "new"}/${id}`])} current={tab} />
      {error && (
        <div className="pinned">
          <Failure error={error} />
        </div>
      )}
      {job && job.source !== "API" && draft.isDirty && !isLocked && <Notice tone="warn">{t.fromFiles}</Notice>}
      <ProblemsContext value={problems}>
        <ScopeContext value={{ jobId, settings }}>
          {tab === "tasks" && (
            <TasksTab
              savedTasks={job?.settings.tasks ?? []}
              isSaving={isBusy}
              isLocked={isLocked}
              onChange={(tasks) => change({ tasks })}
              onSave={save}
            />
          )}
          {tab === "settings" && (
            <Locked when={isLocked}>
              <SettingsTab settings={settings} nextFiring={job?.next_fire_time} change={change} />
            </Locked>
          )}
        </ScopeContext>
      </ProblemsContext>
      {tab === "preview" && <PreviewTab jobId={jobId} settings={settings} />}
      {tab === "source" && <SourceTab settings={settings} />}
      {tab === "runs" && <RunList jobId={jobId} />}
      {tab === "history" && job && <RowHistory jobId={job.job_id} />}
      {asksParameters && <RunWithDialog settings={settings} onRun={run} onClose={() => setAsksParameters(false)} />}
    </>
  );
}

export default function JobPage({ id, tab }: { id: string; tab?: string }) {
  const job = useQuery({ queryKey: ["job", id], queryFn: () => getJob(id), enabled: id !== "new" });
  if (id === "new") return <JobEditor tab={tab} />;
  return <Loaded query={job}>{(found) => <JobEditor job={found} tab={tab} />}</Loaded>;
}
