import type { Task } from "../api/jobs";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

const WIDTH = 264;
const GAP = { x: 56, y: 22 };

/** For each task, the positions of those that it depends on. */
export function parentsOf(tasks: Task[]): number[][] {
  const positions = new Map(tasks.map((task, at) => [task.task_key, at]));
  return tasks.map((task) => (task.depends_on ?? []).flatMap((parent) => positions.get(parent.task_key) ?? []));
}

// The longest path from a root. A draft may hold a cycle, whose tasks keep the depth that they had reached.
function depthsOf(parents: number[][]): number[] {
  const children = Map.groupBy(
    parents.flatMap((list, child) => list.map((parent) => ({ parent, child }))),
    (edge) => edge.parent,
  );
  const nodes = parents.map((list) => ({ depth: 0, waitsFor: list.length }));
  const ready = [...nodes.entries()].filter(([, node]) => node.waitsFor === 0);
  for (const [at, { depth }] of ready) {
    for (const { child } of children.get(at) ?? []) {
      const node = nodes[child];
      if (!node) continue;
      node.depth = Math.max(node.depth, depth + 1);
      if (--node.waitsFor === 0) ready.push([child, node]);
    }
  }
  return nodes.map((node) => node.depth);
}

/** Left to right by depth, with each column centred on one line. */
export function layOut(tasks: Task[]): Box[] {
  const depths = depthsOf(parentsOf(tasks));
  const boxes = tasks.map((task, at) => ({
    x: (depths[at] ?? 0) * (WIDTH + GAP.x),
    y: 0,
    width: WIDTH,
    height: task.for_each_task ? 114 : 64,
  }));
  for (const column of Map.groupBy(boxes, (box) => box.x).values()) {
    let y = -column.reduce((sum, box) => sum + box.height + GAP.y, 0) / 2;
    for (const box of column) {
      box.y = y;
      y += box.height + GAP.y;
    }
  }
  return boxes;
}
