import type { Catalog } from "./pattern";

/** Why the server turns down what a page asked for. */
export const requests: Catalog = {
  RUN_NOT_FOUND: [
    ["there is no run {0}", "実行 {0} はありません。"],
    ["see `rowcall runs list`", "実行履歴を確認してください。"],
  ],
  RUN_ACTIVE: [
    ["run {0} is still going", "実行 {0} はまだ終了していません。"],
    ["wait for it, or stop it with {0}", "終了を待つか、キャンセルしてください。"],
  ],
  NO_SUCH_ITERATION: [
    ["a refresh removed the row of iteration {0}", "イテレーション {0} の行は、読み直しの際に除かれています。"],
    [
      "'{0}' has {1} iteration{2}, numbered from 0, so there is no iteration {3}",
      "「{0}」のイテレーションは {1} 件（番号は 0 から）で、イテレーション {3} はありません。",
    ],
  ],
  ROW_NOT_IDENTIFIED: [
    [
      "several rows of '{0}' have changed, and it is not clear which is iteration {1}",
      "「{0}」の複数の行が変更されたため、どれがイテレーション {1} の行か特定できません。",
    ],
    [
      "give the loop a key in rowcall.yml, or refresh all of its rows",
      "rowcall.yml でループにキーを設定するか、すべての行を読み直してください。",
    ],
  ],
  ROWS_OUTDATED: [
    [
      "a task before '{0}' has run again since its rows were read",
      "行を読んだ後に、「{0}」の上流のタスクが再実行されています。",
    ],
    ["repair the run without choosing iterations", "イテレーションを選ばずに再実行してください。"],
  ],
  UPSTREAM_FAILED: [
    ["'{0}' cannot run until '{1}' succeeds", "「{1}」が成功するまで、「{0}」は実行できません。"],
    ["repair the run without --task, or add --task {0}", "先に「{0}」を再実行してください。"],
  ],
  TABLE_NOT_FOUND: [["there is no table '{0}'", "テーブル「{0}」はありません。"]],
  PATH_NOT_FOUND: [["the workspace has no '{0}'", "ワークスペースに「{0}」はありません。"]],
  PATH_ALREADY_EXISTS: [["there is a {0} '{1}' already", "「{1}」はすでに存在します。"]],
};
