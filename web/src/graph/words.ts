import { defineWords } from "../ui/words";

export const t = defineWords({
  graph: ["Task graph", "タスクのグラフ"],
  noNested: ["No task to loop over yet", "ループするタスクは未設定です"],
  zoomIn: ["Zoom in", "拡大"],
  zoomOut: ["Zoom out", "縮小"],
  fit: ["Show all", "全体を表示"],
  map: ["The whole graph", "グラフの全体図"],
  edge: [
    (from: string, to: string) => `${to} depends on ${from}`,
    (from: string, to: string) => `${to} は ${from} に依存`,
  ],
});
