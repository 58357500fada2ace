import { defineWords } from "../ui/words";

export const t = defineWords({
  welcome: ["One table. One run for every row.", "テーブルの行ごとに、一度ずつ実行。"],
  welcomeHelp: [
    "List your markets, customers or days in a control table, and Rowcall runs a notebook or a query for each of them.",
    "市場や顧客、日付をコントロールテーブルに並べると、Rowcall がその行ごとにノートブックやクエリを実行します。",
  ],
  noneShared: [
    "Jobs appear here once you make one, or someone gives you permission on theirs.",
    "ジョブを作成するか、ほかの人のジョブの権限を与えられると、ここに表示されます。",
  ],
  loadExamples: ["Load the two examples", "2 つのサンプルを読み込む"],
  examplesHelp: [
    "Sales by market and prices by segment, each as a notebook and as a query.",
    "市場別の売上とセグメント別の価格を、ノートブック版とクエリ版で用意します。",
  ],
  ownWay: ["Or build your own", "自分で作る場合"],
  stepTable: ["Create a control table", "コントロールテーブルを作る"],
  stepTableHelp: ["One row for each piece of work.", "処理 1 件につき 1 行を用意します。"],
  stepCode: ["Write the code for one row", "1 行分の処理を書く"],
  stepCodeHelp: ["A notebook or a saved query.", "ノートブックか保存済みクエリを使います。"],
  stepJob: ["Join them in a job", "ジョブでつなぐ"],
  stepJobHelp: ["A SQL task, then For each.", "SQL タスクの後に For each を置きます。"],
  searchJobs: ["Search jobs", "ジョブを検索"],
  job: ["Job", "ジョブ"],
  recent: ["Recent runs", "最近の実行"],
  latest: ["Latest result", "最新の結果"],
  nextFiring: ["Next firing", "次回の起動"],
  never: ["Not run yet", "未実行"],
  paused: ["Paused", "一時停止中"],
  notDeployed: ["Not deployed", "未デプロイ"],
  runNow: ["Run now", "今すぐ実行"],
  run: ["Run", "実行"],
  trigger: ["Started by", "起動方法"],
  allJobs: ["All jobs", "すべてのジョブ"],
  anyState: ["Any state", "すべての状態"],
  period: ["Period", "期間"],
  anyTime: ["Any time", "すべての期間"],
  lastHour: ["Last hour", "過去 1 時間"],
  lastDay: ["Last 24 hours", "過去 24 時間"],
  lastWeek: ["Last 7 days", "過去 7 日間"],
  noRuns: ["No runs yet", "まだ実行されていません"],
  noRunsHelp: ["Press Run now on a job, and it appears here.", "ジョブの「今すぐ実行」を押すと、ここに表示されます。"],
});

export const triggers = defineWords({
  ONE_TIME: ["Request", "手動"],
  PERIODIC: ["Schedule", "スケジュール"],
  RUN_JOB_TASK: ["Another job", "別のジョブ"],
  FILE_ARRIVAL: ["File arrival", "ファイルの到着"],
  CONTINUOUS: ["Continuous", "連続実行"],
  TABLE: ["Table update", "テーブルの更新"],
});
