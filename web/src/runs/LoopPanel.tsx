import { ChevronDown, ChevronUp, type LucideIcon, RotateCw, Rows3 } from "lucide-react";
import { useLocation } from "wouter";
import { address } from "../api/client";
import { hasEnded, type LoopStats, type Run, runPage, taskRoute, type TaskRun } from "../api/runs";
import type { Answer } from "../api/schema";
import { Message } from "../messages/Message";
import { translate } from "../messages/translate";
import { Button } from "../ui/Button";
import { Segments } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { Empty, Notice } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { common } from "../ui/words";
import { AttemptView } from "./AttemptView";
import { ErrorGroups } from "./ErrorGroups";
import { Iterations } from "./Iterations";
import { LoopProgress } from "./LoopProgress";
import type { Rerun } from "./RerunDialog";
import { Timeline } from "./Timeline";
import { useIterationFilter, useMayManage, useRunPart } from "./useRun";
import { UndoButton } from "./UndoButton";
import { t } from "./words";

interface Props {
  run: Run;
  task: TaskRun;
  stats: LoopStats;
  index?: string;
  onRerun: (rerun: Rerun) => void;
}

/** The loop's page or one iteration's, with the table's search and order kept. */
function pageOf(run: Run, taskKey: string, index?: number): string {
  const search = new URLSearchParams(location.search);
  search.delete("attempt");
  return runPage(run.run_id, taskKey, ...(index === undefined ? [] : [index])) + (search.size > 0 ? `?${search}` : "");
}

function IterationDrawer({ run, task, index, onRerun }: Omit<Props, "index"> & { index: number }) {
  const [, navigate] = useLocation();
  const mayManage = useMayManage(run);
  const open = (other?: number) => navigate(pageOf(run, task.task_key, other));
  const neighbours = useRunPart<Answer<"/runs/{run_id}/tasks/{task_key}/neighbours">>(
    run,
    address(taskRoute(run.run_id, task.task_key, "neighbours"), { ...useIterationFilter(), iteration: index }),
    2500,
  );
  const step = (direction: "previous" | "next", icon: LucideIcon) => {
    const other = neighbours.data?.[direction] ?? undefined;
    const busy = neighbours.isPlaceholderData || other === undefined;
    return <Button look="quiet" icon={icon} label={common[direction]} busy={busy} onClick={() => open(other)} />;
  };
  return (
    <Dialog
      look="drawer"
      title={t.iteration(index)}
      onClose={() => open()}
      actions={
        <>
          <UndoButton run={run} label={t.undoIteration} part={{ task: task.task_key, iteration: index }} />
          {mayManage && (
            <Button
              icon={RotateCw}
              writes
              disabled={!hasEnded(run)}
              onClick={() => onRerun({ tasks: [task.task_key], iterations: [index] })}
            >
              {t.rerunIteration}
            </Button>
          )}
          {step("previous", ChevronUp)}
          {step("next", ChevronDown)}
        </>
      }
    >
      <AttemptView key={index} run={run} taskKey={task.task_key} index={index} />
    </Dialog>
  );
}

export function LoopPanel(props: Props) {
  const { run, task, stats, index, onRerun } = props;
  const [given, change] = useAddress();
  const linkTo = (iteration: number) => pageOf(run, task.task_key, iteration);
  const ended = stats.failed_iterations + stats.succeeded_iterations;
  const message = task.state.state_message;
  return (
    <section className="card">
      <div className="toolbar spread loop-head">
        <h2>{task.task_key}</h2>
        <p className="muted">{t.ended(ended, stats.total_iterations)}</p>
        <Segments
          options={[
            ["", t.iterations],
            ["timeline", t.timeline],
          ]}
          value={given("view")}
          onChange={(view) => change({ view })}
        />
      </div>
      {stats.total_iterations === 0 ? (
        <Empty icon={Rows3} title={t.noRows} help={translate(message) || t.noRowsHelp} />
      ) : (
        <>
          <LoopProgress run={run} task={task} stats={stats} />
          {message && ended < stats.total_iterations && (
            <Notice tone="idle">
              <Message text={message} />
            </Notice>
          )}
          {stats.failed_iterations > 0 && <ErrorGroups run={run} taskKey={task.task_key} linkTo={linkTo} />}
          {given("view") === "timeline" ? (
            <Timeline run={run} taskKey={task.task_key} linkTo={linkTo} />
          ) : (
            <Iterations
              run={run}
              taskKey={task.task_key}
              linkTo={linkTo}
              onRerun={(iterations) => onRerun({ tasks: [task.task_key], iterations })}
            />
          )}
        </>
      )}
      {index !== undefined && <IterationDrawer {...props} index={Number(index)} />}
    </section>
  );
}
