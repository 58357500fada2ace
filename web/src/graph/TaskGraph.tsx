import {
  Background,
  BaseEdge,
  Controls,
  type Edge,
  type EdgeProps,
  MarkerType,
  MiniMap,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
} from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Task } from "../api/jobs";
import "./graph.css";
import { type Layout, layOut, type Route, type Shape } from "./layout";
import { sizeOf, TaskBox, type TaskNode } from "./TaskBox";
import { bestFor, frameOf, isInView, viewOf } from "./view";
import { t } from "./words";

// A larger graph draws each task as one line.
const CARDS_MAX = 6;

// It has a strip of its own below the graph, so that it hides no task.
const MAP = { width: 132, height: 60 };

type RoutedEdge = Edge<{ route: Route }>;

function Routed({ data, label, markerEnd }: EdgeProps<RoutedEdge>) {
  if (!data) return null;
  const { path, label: place } = data.route;
  return (
    <BaseEdge path={path} markerEnd={markerEnd} label={label} labelX={place.x} labelY={place.y} interactionWidth={0} />
  );
}

const nodeTypes = { task: TaskBox };
const edgeTypes = { routed: Routed };

function shapeOf(tasks: Task[], isCompact: boolean): Shape {
  const positions = new Map(tasks.map((task, at) => [task.task_key, at]));
  return tasks.map((task) => ({
    ...sizeOf(task, isCompact),
    parents: [...new Set(task.depends_on?.flatMap((parent) => positions.get(parent.task_key) ?? []))],
  }));
}

function edgesOf({ routes }: Layout, tasks: Task[], chosen?: number): RoutedEdge[] {
  return routes.map((route) => {
    const { parent, child } = route;
    const from = tasks[parent]?.task_key ?? "";
    const isChosen = parent === chosen || child === chosen;
    return {
      id: `${parent}-${child}`,
      type: "routed",
      source: String(parent),
      target: String(child),
      data: { route },
      className: isChosen ? "chosen" : undefined,
      markerEnd: { type: MarkerType.Arrow, color: isChosen ? "var(--accent)" : "var(--control)" },
      label: tasks[child]?.depends_on?.find((each) => each.task_key === from)?.outcome,
      ariaLabel: t.edge(from, tasks[child]?.task_key ?? ""),
    };
  });
}

interface Props {
  tasks: Task[];
  chosen?: number;
  onChoose: (at: number) => void;
  /** What to show beside a task's type, such as its state. */
  markOf: (at: number) => ReactNode;
}

function Drawing({ tasks, chosen, onChoose, markOf, width }: Props & { width: number }) {
  const { getViewport, setViewport } = useReactFlow();
  const isCompact = tasks.length > CARDS_MAX;
  // As text, since a live run brings new tasks of the same shape several times a second.
  const shape = JSON.stringify(shapeOf(tasks, isCompact));
  const [across, down] = useMemo(() => {
    const parsed = JSON.parse(shape) as Shape;
    return [layOut(parsed, "LR"), layOut(parsed, "TB")];
  }, [shape]);
  const graph = bestFor(width, across, down);
  const frame = frameOf(graph, width);
  const viewAt = (at = 0) => viewOf(graph, frame, graph.boxes[at]);
  const reveal = (at = 0) => {
    const box = graph.boxes[at];
    if (box && !isInView(box, getViewport(), frame)) void setViewport(viewAt(at));
  };
  const onLayout = useEffectEvent(() => void setViewport(viewAt(chosen)));
  const onChoice = useEffectEvent(reveal);
  useEffect(() => onLayout(), [graph, width]);
  useEffect(() => onChoice(chosen), [chosen]);

  const nodes = graph.boxes.flatMap(({ x, y, ...size }, at): TaskNode | [] => {
    const task = tasks[at];
    if (!task) return [];
    const actions = { choose: () => onChoose(at), reveal: () => reveal(at) };
    return {
      id: String(at),
      type: "task",
      position: { x: x - size.width / 2, y: y - size.height / 2 },
      ...size,
      measured: size,
      data: { task, mark: markOf(at), isCompact, isChosen: at === chosen, ...actions },
    };
  });
  return (
    <div style={{ height: frame.height + (frame.isCut ? MAP.height + 12 : 0) }}>
      <ReactFlow
        nodes={nodes}
        edges={edgesOf(graph, tasks, chosen)}
        nodeTypes={nodeTypes}
        edgeTypes={edgeTypes}
        defaultViewport={viewAt(chosen)}
        minZoom={0.05}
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
          "minimap.ariaLabel": t.map,
        }}
      >
        <Background gap={18} />
        <Controls
          showInteractive={false}
          fitViewOptions={{ maxZoom: 1 }}
          position={frame.isCut ? "bottom-right" : "top-right"}
          orientation={frame.isCut ? "horizontal" : "vertical"}
        />
        {frame.isCut && <MiniMap pannable position="bottom-left" style={MAP} />}
      </ReactFlow>
    </div>
  );
}

export function TaskGraph(props: Props) {
  const section = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth((last) => section.current?.clientWidth || last);
    const observer = new ResizeObserver(measure);
    if (section.current) observer.observe(section.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return (
    <section ref={section} className="graph" aria-label={t.graph}>
      {width > 0 && props.tasks.length > 0 && (
        <ReactFlowProvider>
          <Drawing {...props} width={width} />
        </ReactFlowProvider>
      )}
    </section>
  );
}
