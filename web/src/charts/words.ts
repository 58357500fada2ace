import { defineWords } from "../ui/words";

export const t = defineWords({
  table: ["Table", "表"],
  chart: ["Chart", "グラフ"],
  bars: ["Bars", "棒"],
  line: ["Line", "折れ線"],
  labels: ["Labels", "ラベル"],
  values: ["Values", "値"],
  lineOf: [
    (value: string, label: string) => `A line of ${value} by ${label}`,
    (value: string, label: string) => `${label} ごとの ${value} の折れ線グラフ`,
  ],
  noNumbers: ["A chart needs a column of numbers", "グラフには数値の列が必要です"],
  cut: [
    (count: number) => `The chart shows the first ${count} rows.`,
    (count: number) => `先頭の ${count} 行を表示しています。`,
  ],
});
