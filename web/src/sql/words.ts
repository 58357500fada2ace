import { defineWords } from "../ui/words";

export const t = defineWords({
  newQuery: ["New query", "新しいクエリ"],
  queryName: ["Query name", "クエリ名"],
  saved: ["Saved queries", "保存済みクエリ"],
  noneSaved: ["Queries that you save appear here.", "保存したクエリがここに並びます。"],
  deleteQuery: ["Delete the query", "クエリを削除"],
  sureDelete: [
    "Delete this query? Jobs that use it will no longer run.",
    "このクエリを削除しますか？これを使うジョブは実行できなくなります。",
  ],
  warehouse: ["Warehouse", "ウェアハウス"],
  embedded: ["Embedded warehouse", "組み込みウェアハウス"],
  connection: ["Connection details", "接続の詳細"],
  host: ["Server hostname", "サーバーのホスト名"],
  port: ["Port", "ポート"],
  httpPath: ["HTTP path", "HTTP パス"],
  jdbcUrl: ["JDBC URL", "JDBC URL"],
  connectionHelp: [
    "Give these to a Databricks SQL driver or a BI tool, with one of your tokens as the password.",
    "Databricks の SQL ドライバーや BI ツールにこれらを設定し、パスワードには自分のトークンを使います。",
  ],
  certificateHelp: [
    "The Python and Node drivers need TLS. On this machine the same port answers it: have them trust tls/localhost.pem in the server's home.",
    "Python と Node のドライバーには TLS が必要です。同じマシン上では同じポートが TLS にも応答します。サーバーのホームにある tls/localhost.pem を信頼させてください。",
  ],
  noTables: ["No tables", "テーブルなし"],
  sample: ["Sample rows", "サンプル行"],
  idle: ["The result appears here", "結果はここに表示されます"],
  idleHelp: [
    "Ctrl+Enter or ⌘+Enter runs the selection, or else all. Write :name to get an input for a parameter.",
    "Ctrl+Enter または ⌘+Enter で選択範囲（なければ全体）を実行します。:name と書くとパラメーターの入力欄が現れます。",
  ],
  done: ["Done", "完了しました"],
  doneHelp: ["The statements ran, and gave no rows.", "ステートメントを実行しました。返された行はありません。"],
  cancelled: ["The statement was cancelled", "実行をキャンセルしました"],
  forgotten: [
    "The server no longer has this result. Run the query again.",
    "結果がサーバーに残っていません。もう一度実行してください。",
  ],
  place: [
    (line: number, column: number) => `Line ${line}, column ${column}`,
    (line: number, column: number) => `${line} 行 ${column} 列`,
  ],
  ranSelection: ["Only the selection ran", "選択範囲のみ実行しました"],
  blank: [(names: string) => `No value for ${names}`, (names: string) => `${names} の値がありません`],
  blankHelp: [
    "Nothing ran. Type a value, or say what a blank stands for.",
    "まだ実行していません。値を入力するか、空欄の扱いを選んでください。",
  ],
  runWithEmpty: ["Run with empty text", "空文字列として実行"],
  runWithNull: ["Run with NULL", "NULL として実行"],
  deleted: [
    "This query was deleted, so nothing can be saved to it. Its text is still here.",
    "このクエリは削除されているため、上書き保存できません。内容はこの画面に残っています。",
  ],
  saveAsNew: ["Save as a new query", "新しいクエリとして保存"],
  moveHelp: [
    "The folder groups the list of queries, and changes no permission. A job that names the query by its id keeps working.",
    "フォルダーはクエリ一覧の整理に使われ、権限には影響しません。ID で参照しているジョブはそのまま動きます。",
  ],
});
