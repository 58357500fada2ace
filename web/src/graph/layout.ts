import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";

export interface Size {
  width: number;
  height: number;
}

export type Box = Point & Size;

/** All that a layout depends on: each task's size, and the positions of those that it depends on. */
export type Shape = (Size & { parents: number[] })[];

export interface Route {
  parent: number;
  child: number;
  path: string;
  label: Point;
}

export interface Layout extends Size {
  boxes: Box[];
  routes: Route[];
}

// Each way that a graph can flow, with the room between its ranks.
const flows = {
  LR: { along: "x", across: "y", length: "width", gap: 46 },
  TB: { along: "y", across: "x", length: "height", gap: 36 },
} as const;

type Direction = keyof typeof flows;

// Dagre's points lie by turns in a rank, in a lane that it keeps free, and between two ranks. A straight line from one
// to the next could cut a box's corner, so an edge keeps to its lane and bends only between ranks.
function trace(from: Box, to: Box, points: Point[], direction: Direction): Pick<Route, "path" | "label"> {
  const { along, across, length, gap } = flows[direction];
  const point = (a: number, b: number) => (along === "x" ? { x: a, y: b } : { x: b, y: a });
  const at = (a: number, b: number) => Object.values(point(a, b)).join(",");
  const sign = Math.sign(to[along] - from[along]); // A draft's cycle has an edge that runs backwards.
  const lanes = [from, ...points.slice(1, -1).filter((_, step) => step % 2 === 1), to].map((each) => each[across]);
  const bends = points
    .filter((_, step) => step % 2 === 1)
    .map((each, step) => ({ middle: each[along], before: lanes[step] ?? 0, after: lanes[step + 1] ?? 0 }));
  const reach = (sign * gap) / 2;
  const curves = bends.map(
    ({ middle, before, after }) =>
      `L${at(middle - reach, before)} C${at(middle, before)} ${at(middle, after)} ${at(middle + reach * 0.7, after)}`,
  );
  const start = at(from[along] + (sign * from[length]) / 2, from[across]);
  const end = at(to[along] - (sign * to[length]) / 2, to[across]);
  const { middle = 0, before = 0, after = 0 } = bends[0] ?? {};
  return { path: `M${start} ${curves.join(" ")} L${end}`, label: point(middle, (before + after) / 2) };
}

/** A box's point is its centre. */
export function layOut(shape: Shape, direction: Direction): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: direction, ranksep: flows[direction].gap, nodesep: 14, edgesep: 10 });
  const links = shape.flatMap(({ parents }, child) =>
    parents.filter((parent) => parent !== child).map((parent) => ({ parent, child })),
  );
  for (const [at, { width, height }] of shape.entries()) graph.setNode(String(at), { width, height });
  for (const { parent, child } of links) graph.setEdge(String(parent), String(child), {});
  layout(graph, { useDynamic: false });
  const boxOf = (at: number): Box => {
    const { x = 0, y = 0, width, height } = graph.node(String(at));
    return { x, y, width, height };
  };
  const routes = links.map(({ parent, child }) => {
    const { points = [] } = graph.edge(String(parent), String(child));
    return { parent, child, ...trace(boxOf(parent), boxOf(child), points, direction) };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, boxes: shape.map((_, at) => boxOf(at)), routes };
}
