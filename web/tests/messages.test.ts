// The catalogs match the server's sentences by their wording, so each message here is provoked from the real server.
import assert from "node:assert/strict";
import type { Settings, Task } from "../src/api/jobs.ts";
import { startGatedLoop } from "./gates.ts";
import { lookupAndLoop, sqlTask } from "./server.ts";
import { story, type User } from "./user.ts";

const japanese = { locale: "ja-JP" };

/** Three plain words in a row are English that was left. */
const ENGLISH = /\b[a-z]+ [a-z]+ [a-z]+\b|\b(did you|choose from)\b/i;

function notebookTask(task_key: string, notebook_path: string, base_parameters = {}): Task {
  return { task_key, notebook_task: { notebook_path, base_parameters } };
}

function loop(task_key: string, inputs: string, task?: Task, concurrency?: number): Task {
  return { task_key, for_each_task: { inputs, task, concurrency } };
}

function after(parent: string, task: Task, outcome?: string): Task {
  return { ...task, depends_on: [{ task_key: parent, outcome }] };
}

/** Has the editor check settings that the server would not save, and gives what it lists. */
async function problemsOf(user: User, jobId: number, settings: Settings): Promise<string[]> {
  await user.page.route(
    "**/jobs/get?*",
    (route) => route.fulfill({ json: { job_id: jobId, source: "API", settings } }),
    { times: 1 },
  );
  await user.open(`/jobs/${jobId}/settings`);
  await user.root.locator(".problem-list > summary").click();
  return user.root.locator(".problem-list .problem > div > span").allTextContents();
}

story(
  "what is wrong with a job is said in Japanese",
  async (user) => {
    const { server } = user;
    await server.saveNotebook(
      "/Workspace/n",
      "dbutils.widgets.text('a', '1')\ndbutils.widgets.get('a')\ndbutils.widgets.get('b')",
    );
    const jobId = await server.createJob({ name: "Job" });
    const query = (key: string, value: string) => sqlTask(key, "SELECT 1", { v: value });
    const cron = (quartz_cron_expression: string) => ({ schedule: { quartz_cron_expression, timezone_id: "UTC" } });
    const references = [
      "{{input.x}}",
      "{{job.nothing}}",
      "{{job.start_time}}",
      "{{job.parameters.zone}}",
      "{{inptu.x}}",
      "{{tasks.none.output.rows}}",
      "{{tasks.plain.output.rows}}",
      "{{tasks.plain.output}}",
      "{{tasks.plain.values.x}}",
      "{{job.trigger.file_arrival.location}}",
    ];
    const tasks: Task[] = [
      sqlTask("plain", "SELECT :day"),
      sqlTask("plain", " "),
      { ...sqlTask("no good", "SELECT 1"), max_retries: -5 },
      after("y", sqlTask("x", "SELECT 1")),
      after("x", sqlTask("y", "SELECT 1"), "true"),
      after("inner", sqlTask("z", "SELECT 1")),
      ...references.map((text, at) => query(`reference_${at}`, text)),
      notebookTask("missing", "/Workspace/nowhere"),
      notebookTask("blank", ""),
      notebookTask("moving", "/Workspace/{{job.id}}"),
      { task_key: "file", sql_task: { file: { path: "none.sql" } } },
      { task_key: "saved", sql_task: { warehouse_id: "default", query: { query_id: "gone" } } },
      { task_key: "child", run_job_task: { job_id: 5 } },
      { task_key: "childless", run_job_task: {} },
      { task_key: "compare", condition_task: { op: "LESS_THAN", left: "one", right: "2" } },
      loop("empty", ""),
      loop("text", "NL, UK", notebookTask("inner", "/Workspace/n"), 500),
      loop("quotes", "['NL']", query("inner_2", "1")),
      loop("mixed", '[1, {"a": 1}]', query("inner_3", "1")),
      loop("keys", '[{"a": 1}]', query("inner_4", "{{input.market}}")),
    ];
    const parameters = ["v", "v", "a b"].map((name) => ({ name, default: "1" }));
    const cases: [Partial<Settings>, atLeast: number][] = [
      [{ tasks, parameters }, tasks.length],
      [cron("0 6 * * *"), 1],
      [cron("0 0 25 * * ?"), 1],
      [cron("0 0 6 * FOO ?"), 1],
      [cron("0 0 6 * * *"), 1],
      [cron("0 0 6 30 2 ?"), 1],
      [{ schedule: { quartz_cron_expression: "0 0 6 * * ?", timezone_id: "Nowhere" }, continuous: {} }, 2],
      [{ trigger: { periodic: { unit: "DAYS" } } }, 1],
      [{ trigger: { file_arrival: { url: "here", wait_after_last_change_seconds: 5 } } }, 2],
      [{ trigger: { table_update: { table_names: ["orders"] } } }, 1],
    ];
    const left = [];
    for (const [settings, atLeast] of cases) {
      const problems = await problemsOf(user, jobId, { name: "Job", ...settings });
      assert.ok(problems.length >= atLeast, problems.join("\n"));
      left.push(...problems.filter((text) => ENGLISH.test(text)));
    }
    assert.deepEqual(left, []);
    await user.root.locator(".problem-list .original summary").click();
    await user.sees("'orders' is not of the form catalog.schema.table");
  },
  japanese,
);

story(
  "the common errors of a run are in Japanese, with the original at hand, and others stay as they are",
  async (user) => {
    const { server } = user;
    await server.saveNotebook("/Workspace/widget", "x = 1", "dbutils.widgets.get('market')");
    await server.saveNotebook("/Workspace/frame", "spark.table('nothing').count()");
    const slow = { ...sqlTask("slow", "SELECT max(id % 7) FROM range(1000000000000000)"), timeout_seconds: 1 };
    const cases: [Task, string][] = [
      [sqlTask("table", "TABLE nothing"), "`nothing` が見つかりません。"],
      [sqlTask("schema", "USE SCHEMA nothing"), "スキーマ `workspace`.`nothing` が見つかりません。"],
      [sqlTask("column", "SELECT nothing FROM range(1)"), "`nothing` という列"],
      [sqlTask("function", "SELECT nothing(1)"), "関数 `nothing` は存在しません。"],
      [sqlTask("syntax", "SELECT 1 +"), "構文エラーがあります"],
      [sqlTask("cast", "SELECT int('<b>$1')"), "'<b>$1' は形式が正しくないため、INT に変換できません。"],
      [sqlTask("zero", "SELECT 1 / 0"), "0 で除算しました。"],
      [sqlTask("marker", "SELECT :day"), "パラメーター day に値が渡されていません。"],
      [sqlTask("denied", "DROP TABLE samples.wanderbricks.properties"), "読み取り専用です。"],
      [sqlTask("own", "SELECT raise_error('Division by zero.')"), "Division by zero."],
      [notebookTask("frame", "/Workspace/frame"), "`nothing` が見つかりません。"],
      [slow, "でタイムアウトしました。"],
      [notebookTask("widget", "/Workspace/widget"), "ウィジェット market は定義されていません。"],
    ];
    const runId = await server.run(await server.createJob({ name: "Errors", tasks: cases.map(([task]) => task) }));
    await user.open(`/runs/${runId}`);
    await user.sees(/^タスク table が失敗しました: .*見つかりません。$/);
    await user.within("alert").sees(/^TABLE_OR_VIEW_NOT_FOUND · 1 行目、7 文字目$/);
    for (const [{ task_key }, text] of cases) {
      await user.open(`/runs/${runId}/${task_key}`);
      await user.within("alert").sees(text);
    }
    await user.within("alert").sees("セル 2、1 行目");
    await user.find("alert").getByText("英語の原文").click();
    await user.within("alert").sees("No input widget named market is defined");
    await user.checkAccessibility();
  },
  japanese,
);

story(
  "a loop's tally, its groups of errors, a cancel and a refusal are in Japanese",
  async (user) => {
    const { server } = user;
    const check = sqlTask("check", "SELECT int(:n)", { n: "{{input.n}}" });
    const tasks = lookupAndLoop("SELECT * FROM VALUES ('1'), ('two'), ('three') t(n)", check);
    const jobId = await server.createJob({ name: "Tally", tasks });
    await user.open(`/runs/${await server.run(jobId)}`);
    await user.sees("タスク loop が失敗しました: イテレーション 3 件のうち、2 件が失敗しました。");
    await user.within("list", "エラー").sees("形式が正しくないため");
    await user.within("group", "イテレーション").sees("'two' は形式が正しくないため");

    await user.open(`/runs/${(await startGatedLoop(server)).runId}/loop`);
    await user.find("button", "実行中 1").waitFor();
    await user.press("実行をキャンセル");
    await user.sees("ユーザーが実行をキャンセルしました。");
    await user.sees(/^キャンセルされました。イテレーション 3 件のうち、3 件が未完了です。$/);

    await server.command("users", "create", "guest");
    const { token } = await server.command<{ token: string }>("tokens", "create", "laptop", "--user", "guest");
    await user.press("サインアウト");
    await user.signIn(token);
    await user.open(`/jobs/${jobId}`);
    await user.within("alert").sees(/ユーザー guest には、.*CAN_VIEW 権限がありません。/);
    await user.open("/tables/workspace.default.none");
    await user.within("alert").sees("テーブル「workspace.default.none」はありません。");
  },
  japanese,
);
