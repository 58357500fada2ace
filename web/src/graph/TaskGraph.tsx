import {
  Background,
  Controls,
  Handle,
  MarkerType,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  useReactFlow,
} from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { type ReactNode, useEffect } from "react";
import type { Task } from "../api/jobs";
import { defineWords } from "../ui/words";
import "./graph.css";
import { layOut, parentsOf } from "./layout";
import { lookOf } from "./taskTypes";

const t = defineWords({
  graph: ["Task graph", "タスクのグラフ"],
  noNested: ["No task to loop over yet", "ループするタスクは未設定です"],
  zoomIn: ["Zoom in", "拡大"],
  zoomOut: ["Zoom out", "縮小"],
  fit: ["Show all", "全体を表示"],
  edge: [
    (from: string, to: string) => `${to} depends on ${from}`,
    (from: string, to: string) => `${to} は ${from} に依存`,
  ],
});

type TaskNode = Node<{ task: Task; mark: ReactNode; isChosen: boolean; choose: () => void }>;

const fitting = { maxZoom: 1, padding: { x: "44px", y: "12px" } } as const;

function TaskBox({ data: { task, mark, isChosen, choose } }: NodeProps<TaskNode>) {
  const { name, Icon } = lookOf(task);
  const nested = task.for_each_task?.task;
  const nestedLook = nested && lookOf(nested);
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <button type="button" className="task-box nopan" aria-pressed={isChosen} onClick={choose}>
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
      </button>
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}

const nodeTypes = { task: TaskBox };

function FitOnChange({ shape }: { shape: string }) {
  const { fitView } = useReactFlow();
  useEffect(() => void fitView(fitting), [shape, fitView]);
  return null;
}

interface Props {
  tasks: Task[];
  chosen?: number;
  onChoose: (at: number) => void;
  /** What to show beside a task's type, such as its state. */
  markOf: (at: number) => ReactNode;
}

export function TaskGraph({ tasks, chosen, onChoose, markOf }: Props) {
  const boxes = layOut(tasks);
  const nodes = tasks.map((task, at): TaskNode => {
    const { x, y, width, height } = boxes[at] ?? { x: 0, y: 0, width: 0, height: 0 };
    return {
      id: String(at),
      type: "task",
      position: { x, y },
      width,
      height,
      measured: { width, height },
      data: { task, mark: markOf(at), isChosen: at === chosen, choose: () => onChoose(at) },
    };
  });
  const edges = parentsOf(tasks).flatMap((parents, child) =>
    [...new Set(parents)].map((parent) => {
      const from = tasks[parent]?.task_key ?? "";
      return {
        id: `${parent}-${child}`,
        source: String(parent),
        target: String(child),
        markerEnd: { type: MarkerType.Arrow, color: "var(--control)" },
        label: tasks[child]?.depends_on?.find((each) => each.task_key === from)?.outcome,
        ariaLabel: t.edge(from, tasks[child]?.task_key ?? ""),
      };
    }),
  );
  const height = Math.min(boxes.reduce((most, box) => Math.max(most, -2 * box.y), 0) + 8, 460);
  return (
    <section className="graph" aria-label={t.graph} style={{ height: Math.max(height, 120) }}>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={nodeTypes}
        fitView
        fitViewOptions={fitting}
        minZoom={0.1}
        nodesDraggable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        zoomOnScroll={false}
        zoomOnDoubleClick={false}
        preventScrolling={false}
        panActivationKeyCode={null}
        deleteKeyCode={null}
        ariaLabelConfig={{
          "controls.zoomIn.ariaLabel": t.zoomIn,
          "controls.zoomOut.ariaLabel": t.zoomOut,
          "controls.fitView.ariaLabel": t.fit,
        }}
      >
        <Background gap={18} />
        <Controls showInteractive={false} fitViewOptions={fitting} position="top-right" />
        <FitOnChange shape={JSON.stringify(boxes)} />
      </ReactFlow>
    </section>
  );
}
