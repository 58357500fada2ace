import { CircleAlert, Plus, Trash2, Workflow } from "lucide-react";
import { use, useState } from "react";
import { type Task, type TaskType, taskTypes } from "../api/jobs";
import { TaskGraph } from "../graph/TaskGraph";
import { typeIcons, typeNames } from "../graph/taskTypes";
import { Button } from "../ui/Button";
import { Empty } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { Locked } from "../ui/Locked";
import { Dependencies } from "./Dependencies";
import { followRename, followType, newTask, withoutTask } from "./edits";
import { isError, isWithin, ProblemList, ProblemsContext } from "./problems";
import { ScopeContext } from "./references";
import { TaskForm } from "./TaskForm";
import { t } from "./words";

interface Props {
  savedTasks: Task[];
  isSaving: boolean;
  isLocked: boolean;
  onChange: (tasks: Task[]) => void;
  onSave: () => void;
}

export function TasksTab({ savedTasks, isSaving, isLocked, onChange, onSave }: Props) {
  const [given, changeAddress] = useAddress();
  const scope = use(ScopeContext);
  const errors = use(ProblemsContext).filter(isError);
  const tasks = scope.settings.tasks ?? [];
  const [root] = useState(tasks.findIndex((each) => !each.depends_on?.length));
  const at = Math.max(Math.min(Number(given("task") || root) || 0, tasks.length - 1), 0);
  const task = tasks[at];
  const choose = (position: number) => changeAddress({ task: String(position) });
  const add = (type: TaskType) => {
    onChange([...tasks, newTask(tasks, type, task)]);
    choose(tasks.length);
  };
  const typeButtons = taskTypes.map((type) => (
    <Button key={type} icon={typeIcons[type]} writes onClick={() => add(type)}>
      {typeNames[type]}
    </Button>
  ));
  if (!task) {
    return (
      <section className="card">
        {isLocked ? (
          <Empty icon={Workflow} title={t.noTasks} />
        ) : (
          <Empty icon={Workflow} title={t.firstTask} help={t.firstTaskHelp}>
            {typeButtons}
          </Empty>
        )}
      </section>
    );
  }

  const path = `tasks[${at}]`;
  const others = tasks.toSpliced(at, 1);
  const loop = task.for_each_task;
  // A name that another task has too is not followed, as its references may be meant for that one.
  const change = (next: Task, from = task.task_key, to = next.task_key) => {
    const follows = from !== to && !others.some((other) => other.task_key === from || other.task_key === to);
    const changed = follows ? followRename(tasks.with(at, next), from, to) : tasks.with(at, next);
    onChange(Boolean(next.condition_task) === Boolean(task.condition_task) ? changed : followType(changed, next));
  };
  const changeNested = (nested: Task) =>
    loop &&
    change(
      { ...task, for_each_task: { ...loop, task: nested } },
      loop.task?.task_key ?? nested.task_key,
      nested.task_key,
    );
  const remove = () => {
    if (confirm(t.sureRemove)) onChange(withoutTask(tasks, at));
  };
  const markOf = (position: number) => {
    const count = errors.filter((problem) => isWithin(problem, `tasks[${position}]`)).length;
    return (
      count > 0 && (
        <span className="state bad">
          <CircleAlert aria-hidden className="toned" />
          {t.problems(count)}
        </span>
      )
    );
  };

  return (
    <>
      <TaskGraph tasks={tasks} chosen={at} onChoose={choose} markOf={markOf} />
      {!isLocked && (
        <div className="row add-task">
          <Button icon={Plus} writes popoverTarget="task-types">
            {t.addTask}
          </Button>
          <div id="task-types" popover="auto" className="menu" onClick={(event) => event.currentTarget.hidePopover()}>
            {typeButtons}
          </div>
          <ProblemList />
        </div>
      )}
      <div className="card" key={at}>
        <Locked when={isLocked}>
          <div className="task-forms">
            <section className="stack padded" aria-label={t.task}>
              <h2>{t.task}</h2>
              <ScopeContext value={{ ...scope, task }}>
                <TaskForm task={task} path={path} onChange={change}>
                  <Dependencies task={task} others={others} path={path} onChange={change} />
                </TaskForm>
              </ScopeContext>
            </section>
            {loop && (
              <section className="stack padded nested-form" aria-label={t.nested}>
                <h2>{t.nested}</h2>
                {loop.task ? (
                  <ScopeContext value={{ ...scope, task, isNested: true }}>
                    <TaskForm isNested task={loop.task} path={`${path}.for_each_task.task`} onChange={changeNested} />
                  </ScopeContext>
                ) : (
                  <div>
                    <Button icon={Plus} onClick={() => changeNested(newTask(tasks, "notebook_task"))}>
                      {t.addNested}
                    </Button>
                  </div>
                )}
              </section>
            )}
          </div>
        </Locked>
        {!isLocked && (
          <div className="toolbar pager">
            <Button look="quiet" icon={Trash2} writes onClick={remove}>
              {t.removeTask}
            </Button>
            <Button look="primary" writes busy={isSaving} onClick={onSave}>
              {at < savedTasks.length ? t.saveTask : t.createTask}
            </Button>
          </div>
        )}
      </div>
    </>
  );
}
