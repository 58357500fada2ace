import { RotateCw } from "lucide-react";
import { hasEnded, type Run, stateOf, type TaskRun } from "../api/runs";
import { Button } from "../ui/Button";
import { AttemptView } from "./AttemptView";
import type { Rerun } from "./RerunDialog";
import { UndoButton } from "./UndoButton";
import { useMayManage } from "./useRun";
import { t } from "./words";

export function TaskPanel({ run, task, onRerun }: { run: Run; task: TaskRun; onRerun: (rerun: Rerun) => void }) {
  const mayManage = useMayManage(run);
  return (
    <section className="card stack padded task-panel">
      <div className="row">
        <h2>{task.task_key}</h2>
        <UndoButton run={run} label={t.undoTask} part={{ task: task.task_key }} />
        {mayManage && (
          <Button icon={RotateCw} writes disabled={!hasEnded(run)} onClick={() => onRerun({ tasks: [task.task_key] })}>
            {t.rerunTask}
          </Button>
        )}
      </div>
      <AttemptView
        run={run}
        taskKey={task.task_key}
        unstarted={{ state: stateOf(task), reason: task.state.state_message }}
      />
    </section>
  );
}
