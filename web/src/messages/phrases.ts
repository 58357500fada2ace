import type { Pattern } from "./pattern";

/** What comes without a code, or with any: why a run or a task ended, places, and the usual hints. */
export const phrases: Pattern[] = [
  ["Task {0} failed with message: {1}", "タスク {0} が失敗しました: [1]"],
  ["Job '{0}' ended {1}. {2}", "ジョブ「{0}」は {1} で終了しました。[2]"],
  [
    "Of {0} iteration{1}, {2} failed, which the loop tolerates.",
    "イテレーション {0} 件のうち、{2} 件が失敗しました（許容範囲内）。",
  ],
  [
    "Of {0} iteration{1}, {2} failed and {3} did not finish.",
    "イテレーション {0} 件のうち、{2} 件が失敗し、{3} 件が未完了です。",
  ],
  ["Of {0} iteration{1}, {2} did not finish.", "イテレーション {0} 件のうち、{2} 件が未完了です。"],
  ["Of {0} iteration{1}, {2} failed.", "イテレーション {0} 件のうち、{2} 件が失敗しました。"],
  [
    "{0} Of {1} iteration{2}, {3} failed and {4} did not finish.",
    "[0]イテレーション {1} 件のうち、{3} 件が失敗し、{4} 件が未完了です。",
  ],
  ["{0} Of {1} iteration{2}, {3} did not finish.", "[0]イテレーション {1} 件のうち、{3} 件が未完了です。"],
  ["Stopped after {0} failure{1}.", "失敗が {0} 件に達したため停止しました。"],
  ["Stopped at a failure rate of {0}%.", "失敗率が {0}% に達したため停止しました。"],
  ["Timed out after {0}.", "{0} でタイムアウトしました。"],
  ["Run timed out after {0}", "実行が {0} でタイムアウトしました。"],
  ["Cancelled.", "キャンセルされました。"],
  ["Run cancelled by user", "ユーザーが実行をキャンセルしました。"],
  ["Cancelled while waiting to retry.", "再試行を待っている間にキャンセルされました。"],
  ["The run was stopped first.", "開始する前に実行が停止されました。"],
  ["An upstream task failed.", "上流のタスクが失敗しました。"],
  ["An upstream task was cancelled.", "上流のタスクがキャンセルされました。"],
  ["An upstream task is disabled.", "上流のタスクが無効になっています。"],
  ["Its conditions for running were not met.", "実行条件を満たしませんでした。"],
  ["The task is disabled.", "このタスクは無効になっています。"],
  ["Left out of this run.", "この実行の対象外です。"],
  ["The job allows {0} run{1} at a time.", "このジョブを同時に実行できるのは {0} 件までです。"],
  [
    "The run was interrupted. Finish it with `rowcall resume`.",
    "実行が中断されました。`rowcall resume` で再開できます。",
  ],
  ["task '{0}' sets the value '{1}' only when it runs", "タスク「{0}」の値「{1}」は、実行するまで決まりません。"],
  [
    "task '{0}' writes to the warehouse, so only a real run can give its rows",
    "タスク「{0}」はウェアハウスに書き込むため、実際に実行するまで行は分かりません。",
  ],
  ["it runs the rows that are new, changed or unfinished; {0}", "新しい行、変更された行、未完了の行を実行します。[0]"],
  [
    "Loop '{0}' has {1} rows. Databricks keeps {2} rows of a SQL task, so it would lose row {3} and all after it.",
    "ループ「{0}」には {1} 行あります。Databricks は SQL タスクの結果を {2} 行しか保持しないため、行 {3} 以降が失われます。",
  ],
  [
    "The inputs of loop '{0}' pass Databricks' limit of {1} at row {2}.",
    "ループ「{0}」の入力は、行 {2} で Databricks の上限（{1}）を超えます。",
  ],
  [
    "This run is partial: loop '{0}' took only the first {1} of its {2} row{3}.",
    "部分的な実行です。ループ「{0}」は {2} 行のうち先頭の {1} 行だけを処理しました。",
  ],
  ["{0}, so task '{1}' fails if it is reached", "[0]タスク「{1}」は、実行されると失敗します。"],
  ["there is no table {0} yet", "テーブル {0} はまだありません。"],
  ["Cell {0}, line {1}", "セル {0}、{1} 行目"],
  ["did you mean '{0}'?", "「{0}」の間違いではありませんか？"],
  ["did you mean {0}?", "{0} の間違いではありませんか？"],
  ["Did you mean {0}?", "{0} の間違いではありませんか？"],
  ["choose from: {0}", "次から選んでください: {0}"],
  ["keep one of them", "どちらか一方にしてください。"],
  ["{{input}} gives the whole item", "項目全体は {{input}} で参照できます。"],
];
