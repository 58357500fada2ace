import { useQuery } from "@tanstack/react-query";
import { Play, SlidersHorizontal, Trash2 } from "lucide-react";
import { useState } from "react";
import { PermissionsButton } from "../access/PermissionsButton";
import { blankParameters, getJob, type Job, mayRun } from "../api/jobs";
import { RowHistory } from "../history/RowHistory";
import { RunList } from "../home/RunList";
import { useSession } from "../shell/session";
import { Button } from "../ui/Button";
import { UnsavedMark } from "../ui/draft";
import { Loaded, Notice } from "../ui/feedback";
import { PageHeader, Tabs } from "../ui/layout";
import { Locked } from "../ui/Locked";
import { common } from "../ui/words";
import "./jobs.css";
import { PreviewTab } from "./PreviewTab";
import { JobFailure, ProblemsAt, ProblemsContext } from "./problems";
import { ScopeContext } from "./references";
import { RunWithDialog } from "./RunWithDialog";
import { SettingsTab } from "./SettingsTab";
import { SourceTab } from "./SourceTab";
import { TasksTab } from "./TasksTab";
import { TriggerBar } from "./TriggerBar";
import { useJobDraft } from "./useJobDraft";
import { usePlacing } from "./useProblems";
import { t } from "./words";

function JobEditor({ job, tab: asked }: { job?: Job; tab?: string }) {
  const { draft, settings, isLocked, isDirty, problems, isBusy, error, change, save, run, pause, remove } =
    useJobDraft(job);
  const place = usePlacing(settings);
  const { read_only } = useSession();
  const [asksParameters, setAsksParameters] = useState(false);
  const isRunnable = !job || mayRun(job);
  const jobId = job?.job_id;
  const tabs = Object.entries({
    tasks: t.tasks,
    settings: t.settings,
    ...(!read_only && { preview: t.preview }),
    source: t.source,
    ...(job && { runs: common.runs, history: common.rowHistory }),
  });
  const tab = tabs.find(([id]) => id === asked)?.[0] ?? "tasks";
  return (
    <ProblemsContext value={problems}>
      <ScopeContext value={{ jobId, settings }}>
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
              onClick={() => (blankParameters(settings).length > 0 ? setAsksParameters(true) : run())}
            >
              {t.runNow}
            </Button>
          )}
        </PageHeader>
        <ProblemsAt path="name" />
        {job && <TriggerBar job={job} isDirty={isDirty} isBusy={isBusy} onPause={isLocked ? undefined : pause} />}
        <Tabs tabs={tabs.map(([id, label]) => [id, label, `/jobs/${jobId ?? "new"}/${id}`])} current={tab} />
        {error && (
          <div className="pinned">
            <JobFailure error={error} problems={place(error)} />
          </div>
        )}
        {job && job.source !== "API" && isDirty && <Notice tone="warn">{t.fromFiles}</Notice>}
        {job?.source === "FILES" && !isDirty && <Notice tone="idle">{t.runsFiles}</Notice>}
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
            <SettingsTab settings={settings} change={change} />
          </Locked>
        )}
        {tab === "preview" && <PreviewTab jobId={jobId} settings={settings} />}
        {tab === "source" && <SourceTab settings={settings} />}
        {tab === "runs" && <RunList jobId={jobId} />}
        {tab === "history" && job && <RowHistory jobId={job.job_id} />}
        {asksParameters && <RunWithDialog settings={settings} onRun={run} onClose={() => setAsksParameters(false)} />}
      </ScopeContext>
    </ProblemsContext>
  );
}

export default function JobPage({ id, tab }: { id: string; tab?: string }) {
  const job = useQuery({ queryKey: ["job", id], queryFn: () => getJob(id), enabled: id !== "new" });
  if (id === "new") return <JobEditor tab={tab} />;
  return <Loaded query={job}>{(found) => <JobEditor job={found} tab={tab} />}</Loaded>;
}
