import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import type { ReactNode } from "react";
import type { Task } from "../api/jobs";
import type { Size } from "./layout";
import { lookOf } from "./taskTypes";
import { t } from "./words";

export type TaskNode = Node<{
  task: Task;
  mark: ReactNode;
  /** One line, so that many fit. */
  isCompact: boolean;
  isChosen: boolean;
  choose: () => void;
  reveal: () => void;
}>;

export function sizeOf(task: Task, isCompact: boolean): Size {
  if (isCompact) return { width: Math.min(Math.max(task.task_key.length, 5), 30) * 7.5 + 68, height: 34 };
  return { width: 264, height: task.for_each_task ? 114 : 64 };
}

function Line({ task, mark }: { task: Task; mark: ReactNode }) {
  const { name, Icon } = lookOf(task);
  return (
    <>
      <Icon aria-hidden className="muted" />
      <strong className="clip grow">{task.task_key}</strong>
      <span className="unseen">{name}</span>
      {mark}
    </>
  );
}

function Card({ task, mark }: { task: Task; mark: ReactNode }) {
  const { name, Icon } = lookOf(task);
  const nested = task.for_each_task?.task;
  const nestedLook = nested && lookOf(nested);
  return (
    <>
      <strong className="clip">{task.task_key}</strong>
      <span className="task-line">
        <Icon aria-hidden />
        <span className="clip grow">{name}</span>
        {mark}
      </span>
      {task.for_each_task && (
        <span className="task-line nested">
          {nestedLook && <nestedLook.Icon aria-hidden />}
          <span className="clip">{nested?.task_key ?? t.noNested}</span>
        </span>
      )}
    </>
  );
}

export function TaskBox({ data: { task, mark, isCompact, isChosen, choose, reveal } }: NodeProps<TaskNode>) {
  const Contents = isCompact ? Line : Card;
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <button
        type="button"
        className={`task-box nopan ${isCompact ? "compact" : ""}`}
        title={task.task_key}
        aria-pressed={isChosen}
        onClick={choose}
        onFocus={({ target }) => target.matches(":focus-visible") && reveal()}
      >
        <Contents task={task} mark={mark} />
      </button>
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}
