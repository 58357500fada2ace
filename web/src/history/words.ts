import { defineWords } from "../ui/words";

export const t = defineWords({
  loop: ["Loop", "ループ"],
  key: ["Match rows by", "行の識別方法"],
  allColumns: ["All columns", "すべての列"],
  onlyFailed: ["Only rows that failed", "失敗した行のみ"],
  absent: ["Not in this run", "この実行には含まれていません"],
  none: ["No loop has run yet", "ループはまだ実行されていません"],
  noneHelp: [
    "Each row will get a line here, with its result in each recent run.",
    "実行すると、行ごとの最近の結果がここに並びます。",
  ],
  failures: ["Failures", "失敗"],
  outOf: [
    (count: number, runs: number) => `${count} of ${runs}`,
    (count: number, runs: number) => `${runs} 回中 ${count} 回`,
  ],
  lastSuccess: ["Last success", "最後の成功"],
  noSuccess: ["None", "なし"],
  order: ["The newest run is on the left.", "左端が最新の実行です。"],
});
