import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { lookupAndLoop, sqlTask } from "./server.ts";
import { eventually, story } from "./user.ts";

story("the SQL editor completes, binds, marks errors, cancels, charts and exports", async (user) => {
  await user.goTo("SQL editor");
  await user.find("button", "samples").waitFor(); // The catalog has arrived.
  await user.field("SQL").pressSequentially("SELECT * FROM samples.wanderbricks.prop");
  await user.find("option", "properties").click();
  await user.page.keyboard.type(" WHERE base_pr");
  await user.find("option", /^base_price/).click();
  await eventually(
    () => user.field("SQL").textContent(),
    "SELECT * FROM samples.wanderbricks.properties WHERE base_price",
  );
  await eventually(() => user.root.locator(".tok-keyword").allTextContents(), ["SELECT", "FROM", "WHERE"]);

  await user.type("SQL", "SELECT 1,\n  '😀', nothing FROM range(1)");
  await user.page.keyboard.press("Control+Enter");
  await user.sees("Line 2, column 8");
  await eventually(() => user.root.locator(".cm-lintRange-error").allTextContents(), ["nothing"]);

  await user.type("SQL", "SELECT max(id % 7) FROM range(1000000000000000)");
  await user.press("Run");
  await user.press("Cancel");
  await user.sees("The statement was cancelled");

  await user.type("SQL", "SELECT :label AS label, 9223372036854775807 - id AS n FROM range(2) ORDER BY id");
  await user.type("label", "=1+1");
  await user.press("Run");
  await user.seesRows(["n"], [["9223372036854775807"], ["9223372036854775806"]]);
  assert.equal(
    await user.download(user.find("button", "Download CSV")),
    `\uFEFFlabel,n\r\n"'=1+1",9223372036854775807\r\n"'=1+1",9223372036854775806\r\n`,
  );
  await user.press("Chart");
  await user.within("list", "Chart").sees("9223372036854775806");

  await user.type("Query name", "first");
  await user.press("Save");
  await user.find("link", "first").waitFor();
  await user.type("Query name", "second");
  await user.press("Save");
  await user.find("link", "second").waitFor();
  await user.goTo("Home");
  await user.goTo("SQL editor");
  await user.follow("second");
  await user.sees("9223372036854775807");

  for (const name of ["samples", "wanderbricks", "properties"]) await user.press(name);
  await user.sees("base_price");
  await user.press("Sample rows");
  await user.within("dialog").sees("The first 50 rows");
});

story("a control table is edited in a grid, and a row that changed meanwhile is kept", async (user) => {
  const { server } = user;
  await server.sql("CREATE TABLE m AS SELECT * FROM VALUES ('JP', 1, true), ('NL', 2, true) t(market, n, active)");
  const stored = async () => (await server.sql("SELECT * FROM m ORDER BY market")).map((row) => Object.values(row));
  await user.open("/tables/workspace.default.m");
  await user.within("row", /^JP/).find("switch").click();
  await user.find("row", /^JP/).getByText("false").waitFor();

  await user.within("row", /^NL/).press("Edit row");
  await user.type("n", "many");
  await user.press("Save");
  await user.within("alert").sees("many");
  await user.type("n", "3");
  await server.sql("UPDATE m SET n = 9 WHERE market = 'NL'");
  await user.press("Save");
  await user.sees("That row was changed or deleted elsewhere");
  await user.sees("You had typed: NL · 3 · true");
  await user.within("row", /^NL 9/).press("Edit row");
  await user.type("market", "BE");
  await user.page.keyboard.press("Enter");
  await eventually(stored, [
    ["BE", 9, true],
    ["JP", 1, false],
  ]);
  await user.within("row", /^JP/).press("Delete row");
  await user.seesRows(["market"], [["BE"]]);
});

story("a notebook runs alone with widget inputs, and is saved in the source format", async (user) => {
  await user.goTo("Notebooks");
  await user.press("New notebook");
  await user.type("Name", "挨拶");
  await user.type("Folder", "/Workspace/Shared");
  await user.press("Create");
  await user.type("Cell 1", "print('Hello', dbutils.widgets.get('who'))");
  for (const [at, text] of ["%sql\nSELECT upper(:who) AS loud", "1 / 0"].entries()) {
    await user.press("Add cell");
    await user.type(`Cell ${at + 2}`, text);
  }
  await user.type("who", "Ann");
  await user.press("Run all");
  await user.within("region", "Cell 1").sees("Hello Ann");
  await user.within("region", "Cell 2").seesRows(["loud"], [["ANN"]]);
  await user.within("region", "Cell 3").sees("ZeroDivisionError");
  const source = await user.server.text("/api/2.0/workspace/export?direct_download=true&path=/Shared/挨拶");
  assert.match(source, /^# Databricks notebook source\nprint.*\n\n# COMMAND -{10}\n\n# MAGIC %sql\n# MAGIC SELECT/);
  await user.follow("Shared");
  await user.seesRows(["Name", "Language"], [["挨拶", "Python"]]);
});

story("the job editor shows problems beside their field, and keeps what it does not know", async (user) => {
  const { server } = user;
  const tasks = lookupAndLoop("SELECT 1 AS v", sqlTask("work", "SELECT :v", { v: "{{input.v}}" }));
  const unknown = '"budget_policy_id":9223372036854775807,"tags":{"team":"東京"}';
  const jobId = await server.createJob(
    `{"name":"Kept",${unknown},"tasks":${JSON.stringify(tasks.map((task) => ({ ...task, description: "mine" })))}}`,
  );
  await user.open(`/jobs/${jobId}`);
  const form = user.within("region", "Task");
  await form.type("Task name", "read");
  await form.type("Retries", "2");
  await user.press(/^loop/);
  await form.sees("{{tasks.read.output.rows}}");
  await form.type("Concurrency", "-1");
  await eventually(() => form.field("Concurrency").getAttribute("aria-invalid"), "true");
  await form.root.locator(".field", { hasText: "Concurrency" }).locator(".problem").waitFor();
  await user.press("Save task");
  await user.within("alert").sees("concurrency");
  await form.type("Concurrency", "5");
  await form.choose("Run if", "All done");

  await user.follow("Parameters and schedule");
  await user.press("Add");
  await user.type("Key 1", "day");
  await user.type("Value 1", "monday");
  await user.find("checkbox", "Run on a schedule").check();
  await user.type("Cron expression", "0 0 25 * * ?");
  await user.root.locator(".field", { hasText: "Cron expression" }).locator(".problem").waitFor();
  await user.type("Cron expression", "0 0 6 1 1 ? 2099");

  await user.goTo("Home");
  await user.page.reload();
  await user.follow("Kept");
  await user.sees("Unsaved changes");
  await server.call("/api/2.2/jobs/update", { job_id: jobId, new_settings: { max_concurrent_runs: 4 } });
  await user.press("Save");
  await user.within("region", "The saved version").sees('"max_concurrent_runs": 4');
  await user.within("region", "Your version").sees("monday");
  assert.equal((await server.settingsOf(jobId)).max_concurrent_runs, 4);
  await user.press("Keep mine");
  await user.press("Save");
  await user.root.getByText("Unsaved changes").waitFor({ state: "detached" });

  const saved = await server.text(`/api/2.2/jobs/get?job_id=${jobId}`);
  assert.ok(saved.includes(unknown), saved);
  assert.equal(saved.match(/"description":"mine"/g)?.length, 2);
  const { tasks: [read, loop] = [], parameters, schedule } = await server.settingsOf(jobId);
  assert.deepEqual(
    [read?.max_retries, loop?.depends_on, loop?.run_if, loop?.for_each_task?.concurrency, parameters],
    [2, [{ task_key: "read" }], "ALL_DONE", 5, [{ name: "day", default: "monday" }]],
  );
  assert.equal(schedule?.quartz_cron_expression, "0 0 6 1 1 ? 2099");
  await user.follow("YAML and JSON");
  assert.match(await user.download(user.find("button", "Download")), /budget_policy_id: 9223372036854775807\n/);
  await user.press("JSON");
  assert.match(await user.download(user.find("button", "Download")), /"budget_policy_id": 9223372036854775807,/);
});

story("a condition and a child job are built in their forms", async (user) => {
  await user.server.createJob({ name: "Child", tasks: [sqlTask("only", "SELECT 'from the child' AS v")] });
  await user.goTo("New job");
  await user.press("If/else");
  await user.type("Left", "{{job.repair_count}}");
  await user.choose("Operator", "<");
  await user.type("Right", "1");
  await user.press("Add task");
  await user.press("Run job");
  await user.choose("Job", "Child");
  await user.press("Run now");
  await user.seesRunState("Succeeded");
  await user.press(/^task_2/);
  await user.follow("Open the child run");
  await user.seesRows(["v"], [["from the child"]]);
});

for (const command of ["run", "deploy"]) {
  story(`a job that came from files by \`${command}\` is previewed, edited and run`, async (user) => {
    const { server } = user;
    cpSync(join(import.meta.dirname, "../../examples/markets"), server.folder, { recursive: true });
    await server.command("sql", "-f", "setup.sql");
    await server.command(...(command === "run" ? ["run", "markets_query"] : ["deploy"]));
    await user.page.reload();
    await user.follow("Market sales (query)");
    await user.follow("Preview");
    await user.seesRows(["market"], [["BR"], ["JP"], ["NL"]]);
    await user.follow("Tasks");
    await user.press(/^each_market/);
    await user.type("Concurrency", "3");
    await user.sees("This job comes from files");
    await user.press("Run now");
    await user.seesRunState("Succeeded");
    await user.sees("3 at a time");
  });
}
