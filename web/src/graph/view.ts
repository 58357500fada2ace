// How a graph is fitted into its frame without becoming too small to read.
import type { Viewport } from "@xyflow/react";
import type { Box, Layout, Size } from "./layout";

const READABLE_ZOOM = 0.8;
const HEIGHT = { least: 120, most: 560 };
const MARGIN = { x: 36, y: 14 };

function zoomToFit(graph: Size, width: number): number {
  return Math.min((width - 2 * MARGIN.x) / graph.width, (HEIGHT.most - 2 * MARGIN.y) / graph.height, 1);
}

/** From left to right, unless that does not fit and more would from the top down. */
export function bestFor(width: number, across: Layout, down: Layout): Layout {
  const zoom = zoomToFit(across, width);
  return zoom < READABLE_ZOOM && zoomToFit(down, width) > zoom ? down : across;
}

export interface Frame extends Size {
  zoom: number;
  /** Some of the graph lies outside it. */
  isCut: boolean;
}

export function frameOf(graph: Size, width: number): Frame {
  const fitting = zoomToFit(graph, width);
  const zoom = Math.max(fitting, READABLE_ZOOM);
  const height = Math.min(Math.max(graph.height * zoom + 2 * MARGIN.y, HEIGHT.least), HEIGHT.most);
  return { width, height, zoom, isCut: fitting < zoom };
}

/** With the box as near to the middle as it can be while the graph fills the frame. */
export function viewOf(graph: Size, { width, height, zoom }: Frame, box?: Box): Viewport {
  const offset = (room: number, length: number, centre: number, margin: number) => {
    const spare = room - length * zoom;
    if (spare >= 2 * margin) return spare / 2;
    return Math.min(Math.max(room / 2 - centre * zoom, spare - margin), margin);
  };
  return {
    x: offset(width, graph.width, box?.x ?? 0, MARGIN.x),
    y: offset(height, graph.height, box?.y ?? 0, MARGIN.y),
    zoom,
  };
}

export function isInView(box: Box, { x, y, zoom }: Viewport, frame: Size): boolean {
  const holds = (room: number, centre: number, length: number) =>
    Math.abs(centre - room / 2) + (length * zoom) / 2 <= room / 2;
  return holds(frame.width, x + box.x * zoom, box.width) && holds(frame.height, y + box.y * zoom, box.height);
}
