import { useMutation } from "@tanstack/react-query";
import { Compass, Play, RotateCw, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { refresh } from "../api/client";
import { cancelRun, hasEnded, resumeRun, type Run, runPage, stateOf, type TaskRun } from "../api/runs";
import { TaskGraph } from "../graph/TaskGraph";
import { Message } from "../messages/Message";
import { translate } from "../messages/translate";
import { Button } from "../ui/Button";
import { Empty, Failure, Loaded, Notice } from "../ui/feedback";
import { formatSpan, formatTime } from "../ui/format";
import { Facts, PageHeader } from "../ui/layout";
import { IsInterrupted, State, toneOf } from "../ui/State";
import { Value } from "../ui/Value";
import { common } from "../ui/words";
import { LoopPanel } from "./LoopPanel";
import { type Rerun, RerunDialog } from "./RerunDialog";
import "./runs.css";
import { TaskPanel } from "./TaskPanel";
import { UndoButton } from "./UndoButton";
import { useMayManage, useRun } from "./useRun";
import { t } from "./words";

interface Where {
  task?: string;
  index?: string;
}

// The task's own panel says where it failed, and without the server's folders.
function withoutPlace(message: string): string {
  return message.replace(/(?<=with message: )(?:(?!with message: ).)*?: (?=\[[A-Z])/, "");
}

function Header({ run, onRerun }: { run: Run; onRerun: () => void }) {
  const state = stateOf(run);
  const cancel = useMutation({
    mutationFn: () => cancelRun(run.run_id),
    onSuccess: () => refresh("run"),
  });
  const resume = useMutation({
    mutationFn: () => resumeRun(run.run_id),
    onSuccess: () => refresh("run"),
  });
  const mayManage = useMayManage(run);
  const parent = run.trigger_info?.run_id;
  const hasJob = run.run_type === "JOB_RUN";
  return (
    <>
      <PageHeader
        title={run.run_name}
        trail={[
          [common.runs, "/runs"],
          [common.runNumber(run.run_id), runPage(run.run_id)],
        ]}
        badge={
          <span role="status">
            <State pill state={state} />
          </span>
        }
      >
        {parent !== undefined && (
          <Link className="button quiet" href={runPage(parent)}>
            {t.parentRun}
          </Link>
        )}
        {hasJob && (
          <>
            <Link className="button quiet" href={`/jobs/${run.job_id}/history`}>
              {common.rowHistory}
            </Link>
            <Link className="button plain" href={`/jobs/${run.job_id}`}>
              {t.editJob}
            </Link>
          </>
        )}
        {mayManage && run.overtaken_by !== undefined && (
          <Button icon={Play} writes busy={resume.isPending} onClick={() => resume.mutate()}>
            {t.resumeRun}
          </Button>
        )}
        {mayManage && !hasEnded(run) && (
          <Button icon={Square} writes busy={cancel.isPending} onClick={() => cancel.mutate()}>
            {t.cancelRun}
          </Button>
        )}
        {hasEnded(run) && <UndoButton run={run} label={t.undoRun} />}
        {mayManage && hasEnded(run) && state !== "SUCCESS" && (
          <Button look="primary" icon={RotateCw} writes onClick={onRerun}>
            {t.rerunFailed}
          </Button>
        )}
      </PageHeader>
      <div className="run-facts">
        <Facts
          facts={[
            [common.started, formatTime(run.start_time)],
            [common.duration, formatSpan(run)],
            ...run.job_parameters.map(({ name, value, default: fallback }): [string, ReactNode] => [
              name,
              <Value text={value ?? fallback} />,
            ]),
          ]}
        />
        {state !== "SUCCESS" && run.overtaken_by === undefined && (
          <div className="muted run-message">
            <Message text={withoutPlace(run.state.state_message)} />
          </div>
        )}
      </div>
      {run.overtaken_by !== undefined && <Notice tone="warn">{t.overtaken(run.overtaken_by)}</Notice>}
      {run.parent_to_repair !== undefined && <Notice tone="warn">{t.parentWaits}</Notice>}
      <Failure error={cancel.error ?? resume.error} />
    </>
  );
}

// One line until it is opened, as every large loop has some.
function Warnings({ warnings }: { warnings: string[] }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warn">
      <details className="warnings">
        <summary className="clip">
          <strong>{t.warnings(warnings.length)}</strong> <span>{translate(warnings[0] ?? "")}</span>
        </summary>
        {warnings.map((warning) => (
          <div key={warning}>
            <Message text={warning} />
          </div>
        ))}
      </details>
    </Notice>
  );
}

// What the reader most likely came for: a failure, or else the loop.
function likeliest(tasks: TaskRun[]) {
  return tasks.find((task) => toneOf(stateOf(task)) === "bad") ?? tasks.find((task) => task.for_each_task) ?? tasks[0];
}

function RunView({ run, task: taskKey, index }: Where & { run: Run }) {
  const [, navigate] = useLocation();
  const [rerun, setRerun] = useState<Rerun>();
  const tasks = [...new Map(run.tasks.map((each) => [each.task_key, each])).values()];
  const task = taskKey === undefined ? likeliest(tasks) : tasks.find((each) => each.task_key === taskKey);
  return (
    <IsInterrupted value={run.interrupted}>
      <Header run={run} onRerun={() => setRerun({})} />
      <Warnings warnings={run.warnings} />
      <TaskGraph
        tasks={tasks}
        chosen={task && tasks.indexOf(task)}
        onChoose={(at) => navigate(runPage(run.run_id, tasks[at]?.task_key ?? ""))}
        markOf={(at) => tasks[at] && <State state={stateOf(tasks[at])} />}
      />
      {!task && <Empty icon={Compass} title={t.noTask} />}
      {task?.for_each_task && (
        <LoopPanel
          key={task.task_key}
          run={run}
          task={task}
          stats={task.for_each_task.stats.task_run_stats}
          index={index}
          onRerun={setRerun}
        />
      )}
      {task && !task.for_each_task && <TaskPanel key={task.task_key} run={run} task={task} onRerun={setRerun} />}
      {rerun && <RerunDialog runId={run.run_id} rerun={rerun} onClose={() => setRerun(undefined)} />}
    </IsInterrupted>
  );
}

export default function RunPage({ id, task, index }: Where & { id: string }) {
  return <Loaded query={useRun(id)}>{(run) => <RunView run={run} task={task} index={index} />}</Loaded>;
}
