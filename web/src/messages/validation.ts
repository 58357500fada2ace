import type { Catalog } from "./pattern";

/** What the check of a job's settings can say of one that was made in the forms. */
export const validation: Catalog = {
  INVALID_VALUE: [
    [
      "'{0}' must be a whole number from {1} to {2}, but it is '{3}'",
      "{1} から {2} までの整数にしてください（現在は {3}）。",
    ],
    ["'{0}' cannot be a task_key", "「{0}」はタスク名に使えません。"],
    ["'{0}' cannot be a job parameter's name", "「{0}」はジョブパラメーターの名前に使えません。"],
    ["use only the letters a to z, digits, '_' and '-'", "使えるのは半角の英数字、「_」、「-」だけです。"],
    ["use only the letters a to z, digits, '_', '-' and '.'", "使えるのは半角の英数字、「_」、「-」、「.」だけです。"],
    ["'{0}' cannot be '{1}'", "{0} に「{1}」は指定できません。"],
    ["'{0}' is not of the form catalog.schema.table", "「{0}」は「カタログ.スキーマ.テーブル」の形式ではありません。"],
    ["'table_names' must name from 1 to 1,000 tables", "テーブルを 1〜1,000 個指定してください。"],
    [
      "'url' must name one folder, with no wildcard and no '..'",
      "ワイルドカードや「..」を使わずに、フォルダーを 1 つ指定してください。",
    ],
    [
      "a continuous job cannot also have a schedule or a trigger",
      "連続実行は、スケジュールやトリガーと併用できません。",
    ],
  ],
  MISSING_SETTING: [["{0} needs '{1}'", "{1} の指定が必要です。"]],
  UNKNOWN_SETTING: [
    ["there is no setting '{0}' {1}, so it has no effect", "設定「{0}」は存在しないため、効果がありません。"],
    ["there is no setting '{0}' {1}", "設定「{0}」は存在しません。"],
  ],
  IGNORED_SETTINGS: [["accepted, but ignored here: {0}", "次の設定は受け付けますが、ここでは無視されます: {0}"]],
  NO_TASKS: [["the job has no tasks", "ジョブにタスクがありません。"]],
  DUPLICATE_PARAMETER: [
    ["the parameter '{0}' is declared twice", "パラメーター「{0}」が重複しています。"],
    ["remove one of them", "どちらかを削除してください。"],
  ],
  DUPLICATE_TASK: [
    ["the task_key '{0}' is also used {1}", "タスク名「{0}」はほかのタスクでも使われています。"],
    ["give each task, nested ones too, a key of its own", "ループ内のタスクも含めて、別々の名前を付けてください。"],
  ],
  UNKNOWN_TASK: [["the job has no task '{0}'", "ジョブにタスク「{0}」はありません。"]],
  TASK_CYCLE: [
    ["these tasks wait for each other in a cycle: {0}", "タスクの依存関係が循環しています（{0}）。"],
    ["remove one of these dependencies", "いずれかの依存を外してください。"],
  ],
  JOB_CYCLE: [
    ["these jobs start each other in a cycle: {0}", "ジョブの呼び出しが循環しています（{0}）。"],
    ["remove one of these run_job_task steps", "いずれかの「ジョブの実行」タスクを削除してください。"],
  ],
  JOBS_TOO_DEEP: [
    [
      "child jobs nest deeper than the limit of {0} levels: {1}",
      "子ジョブの入れ子が上限の {0} 階層を超えています（{1}）。",
    ],
    ["remove one of these run_job_task steps", "いずれかの「ジョブの実行」タスクを削除してください。"],
  ],
  NESTED_DEPENDENCY: [
    ["no task can depend on the nested task '{0}'", "ループ内のタスク「{0}」には依存できません。"],
    ["depend on its loop, '{0}'", "ループ「{0}」に依存させてください。"],
  ],
  INVALID_OUTCOME: [
    ["'{0}' is not a condition_task, so it has no outcome", "「{0}」は条件分岐ではないため、結果を指定できません。"],
    ["remove 'outcome'; run_if says what to do after a failure", "失敗時の動作は「実行条件」で指定します。"],
  ],
  INVALID_TASK: [
    ["task '{0}' does not say what to run", "タスク「{0}」に実行する内容がありません。"],
    ["give it one of {0}", "種類を選んでください。"],
  ],
  INVALID_INPUTS: [
    ["the loop's inputs are not a JSON array: (empty)", "ループの入力が空です。"],
    [
      "the loop's inputs are not a JSON array: {0} (parse error at line {1}, column {2}: {3})",
      "ループの入力 {0} は JSON の配列ではありません（{1} 行目、{2} 文字目）。",
    ],
    ["the loop's inputs are not a JSON array: {0}", "ループの入力が JSON の配列ではありません（{0}）。"],
    ["write a list such as {0}", "{0} のような配列を書くか、SQL タスクの行を参照してください。"],
    ["JSON puts text in double quotes; {0}", "JSON では、文字列を二重引用符で囲みます。"],
    [
      "the loop's inputs must be an array of primitives or objects, but item {0} {1}",
      "ループの入力は、単純な値の配列かオブジェクトの配列にしてください。項目 {0} が該当しません。",
    ],
    [
      "use only text, numbers and booleans, or only objects; an object may hold anything",
      "文字列・数値・真偽値だけにするか、オブジェクトだけにしてください。",
    ],
  ],
  MISSING_INPUT_KEY: [
    [
      "item {0} has no key '{1}' for {2}, so its iteration will fail",
      "項目 {0} に {2} のキー「{1}」がないため、そのイテレーションは失敗します。",
    ],
  ],
  HIDDEN_INPUT: [
    [
      "the job parameter '{0}' wins over this one, so every iteration gets the job's value and never {1}",
      "ジョブパラメーター「{0}」が優先されるため、どのイテレーションにも {1} は渡されません。",
    ],
    ["rename one of the two", "どちらかの名前を変えてください。"],
  ],
  INVALID_REFERENCE: [
    ["there is no reference {0}", "{0} という参照はありません。"],
    ["{0} has a value only in the nested task of a for_each_task", "{0} は、ループ内のタスクでしか使えません。"],
    ["{0} needs a {1} trigger, and the job has none", "{0} には {1} トリガーが必要ですが、このジョブにはありません。"],
    [
      "only a sql_task outside a loop has an output, and '{0}' is a {1}",
      "出力を参照できるのはループの外の SQL タスクだけで、「{0}」は該当しません。",
    ],
    ["Python code sets task values, read as {0}", "Python で設定したタスク値は {0} で参照します。"],
    ["{{input.KEY}} reaches only an item's top-level keys", "{{input.KEY}} で参照できるのは最上位のキーだけです。"],
    ["add a part of the time, such as .iso_date or .timestamp_ms", ".iso_date や .timestamp_ms などを付けてください。"],
    ["add .rows, .first_row or .first_row.COLUMN", ".rows、.first_row、.first_row.列名 のいずれかを付けてください。"],
    ["docs/jobs.md lists the references", "{{ と入力すると参照の候補が出ます。"],
  ],
  NOT_UPSTREAM: [
    [
      "task '{0}' does not wait for '{1}', so {2} may have no value yet",
      "タスク「{0}」は「{1}」の終了を待たないため、{2} にまだ値がない可能性があります。",
    ],
    ["add '{0}' to the depends_on of '{1}'", "「{1}」の依存先に「{0}」を追加してください。"],
    ["a task can read only from the tasks that end before it starts", "参照できるのは、先に終了するタスクだけです。"],
  ],
  NO_SUCH_VALUE: [
    ["'{0}' is a {1}, which sets no task values", "「{0}」は {1} なので、タスク値を設定しません。"],
    ["its result is {0} or {1}", "結果は {0} か {1} で参照します。"],
    ["read its iterations' values by the nested task's key, '{0}'", "ループ内のタスク名「{0}」で参照してください。"],
  ],
  UNKNOWN_PARAMETER: [
    ["the job has no parameter '{0}'", "ジョブにパラメーター「{0}」はありません。"],
    ["declare it under the job's 'parameters', with a name and a default", "ジョブパラメーターに追加してください。"],
  ],
  NEEDS_BACKTICKS: [
    [
      "Databricks needs backticks round '{0}' in a reference",
      "Databricks では、参照の中の「{0}」をバッククォートで囲む必要があります。",
    ],
    ["write {0}", "{0} と書いてください。"],
  ],
  LIKELY_TYPO: [
    ["{0} is not a reference, so it is passed as it is written", "{0} は参照ではないため、そのまま渡されます。"],
    [
      "{0} is not a well-formed reference, so it is passed as it is written",
      "{0} は参照の形式が正しくないため、そのまま渡されます。",
    ],
    [
      "join names with dots, put unusual ones in backticks, and close with }}",
      "名前をドットでつなぎ、特殊な名前はバッククォートで囲み、}} で閉じてください。",
    ],
  ],
  NOT_A_NUMBER: [
    ["{0} compares numbers, and '{1}' is not one", "この演算子は数値を比較しますが、「{1}」は数値ではありません。"],
    ["only EQUAL_TO and NOT_EQUAL compare text", "文字列を比較できるのは == と != だけです。"],
  ],
  FILE_NOT_FOUND: [
    ["there is no notebook '{0}'", "ノートブック「{0}」がありません。"],
    ["there is no file '{0}'", "ファイル「{0}」がありません。"],
    ["%run finds no notebook '{0}' (cell {1})", "セル {1} の %run が指すノートブック「{0}」がありません。"],
    ["a relative path starts at the notebook that holds it", "相対パスは、そのノートブックの場所が起点です。"],
    ["name a file beside the job, or one in /Workspace", "/Workspace にあるファイルを指定してください。"],
  ],
  QUERY_NOT_FOUND: [["there is no saved query '{0}'", "保存済みクエリ「{0}」がありません。"]],
  JOB_NOT_FOUND: [["there is no job {0}", "ジョブ {0} はありません。"]],
  UNSUPPORTED_REFERENCE: [
    ["the path '{0}' holds a reference", "パス「{0}」に参照が含まれています。"],
    [
      "Rowcall reads a task's code before the run, so its path must be fixed",
      "コードは実行前に読み込むため、パスは固定にしてください。",
    ],
  ],
  EMPTY_CODE: [["this is empty, so its task does nothing", "内容が空のため、このタスクは何もしません。"]],
  UNBOUND_PARAMETER: [
    ["nothing passes :{0} to task '{1}'", "タスク「{1}」に :{0} が渡されていません。"],
    ["nothing passes the widget '{0}' to task '{1}'", "タスク「{1}」にウィジェット「{0}」が渡されていません。"],
    ["add '{0}' to the parameters of the task{1}", "タスクのパラメーターに「{0}」を追加してください。"],
  ],
  WIDGET_DEFAULT_IN_LOOP: [
    [
      "task '{0}' does not pass the widget '{1}', so every iteration gets its default",
      "タスク「{0}」はウィジェット「{1}」を渡さないため、どのイテレーションも既定値を使います。",
    ],
    ["add '{0}' to the parameters of the task{1}", "タスクのパラメーターに「{0}」を追加してください。"],
  ],
  INLINE_SQL: [
    ["Databricks' Jobs API has no query_text", "Databricks の Jobs API では、SQL を直接書けません。"],
    [
      "to deploy this job there, move the SQL to a file and name it in file.path",
      "Databricks にデプロイするには、SQL をファイルに移してください。",
    ],
  ],
  MISSING_WAREHOUSE: [
    ["Databricks needs a warehouse_id in a sql_task", "Databricks では、SQL タスクにウェアハウスの指定が必要です。"],
    ["add {0} until you have one", "決まるまでは default を選んでください。"],
  ],
  OVER_DATABRICKS_LIMIT: [
    ["Databricks allows a concurrency of at most {0}", "Databricks のコンカレンシーの上限は {0} です。"],
    ["Databricks allows {0} characters in inputs", "Databricks では、入力は {0} 文字までです。"],
    ["Databricks allows {0} characters in a task_key", "Databricks では、タスク名は {0} 文字までです。"],
    ["Databricks allows {0} tables in a trigger", "Databricks では、トリガーのテーブルは {0} 個までです。"],
    ["Databricks needs at least {0} seconds here", "Databricks では {0} 秒以上が必要です。"],
    ["read the list from a table or a task value", "テーブルかタスク値から読み込んでください。"],
  ],
  PATH_NOT_PORTABLE: [
    ["Databricks cannot watch a folder of this machine", "Databricks は、このマシンのフォルダーを監視できません。"],
  ],
  UNSUPPORTED_TRIGGER: [
    [
      "Rowcall cannot watch '{0}', so this trigger can be deployed only while it is paused",
      "「{0}」は監視できないため、このトリガーは一時停止中でなければ保存できません。",
    ],
    ["Rowcall cannot watch '{0}'", "「{0}」は監視できません。"],
    [
      "name a folder in /Volumes/CATALOG/SCHEMA/VOLUME, in cloud storage, or an absolute one on this machine",
      "/Volumes/カタログ/スキーマ/ボリューム、クラウドストレージ、またはこのマシンの絶対パスのフォルダーを指定してください。",
    ],
  ],
  INVALID_CRON: [
    [
      "a Quartz expression has 6 or 7 fields, and this has {0}",
      "Quartz 形式のフィールドは 6 個か 7 個ですが、{0} 個あります。",
    ],
    [
      "they are second, minute, {0}, so {1} is 06:30 every day",
      "秒・分・時・日・月・曜日・年の順で、{1} なら毎日 6:30 です。",
    ],
    [
      "exactly one of the day of the month and the day of the week must be '?'",
      "日と曜日は、どちらか一方だけを「?」にしてください。",
    ],
    ["{0} is every day, and {1} every Monday", "{0} は毎日、{1} は毎週月曜日です。"],
    [
      "the {0} must be from {1} to {2} or from {3} to {4}, not '{5}'",
      "[0]は {1}〜{2} か {3}〜{4} で指定してください（現在は「{5}」）。",
    ],
    ["the {0} must be from {1} to {2}, not '{3}'", "[0]は {1}〜{2} で指定してください（現在は「{3}」）。"],
    ["the range of years ends before it starts", "年の範囲の終わりが、始まりより前になっています。"],
    ["{0} cannot be in a list of days", "L、W、# は、日のリストの中では使えません。"],
    ["second", "秒"],
    ["minute", "分"],
    ["hour", "時"],
    ["day of the month", "日"],
    ["month", "月"],
    ["day of the week", "曜日"],
    ["year", "年"],
  ],
  UNKNOWN_TIME_ZONE: [
    ["there is no time zone '{0}'", "タイムゾーン「{0}」はありません。"],
    ["name one such as UTC or America/New_York", "UTC や Asia/Tokyo のように指定してください。"],
  ],
  NO_EFFECT: [["no date fits this schedule", "このスケジュールに該当する日時はありません。"]],
};
