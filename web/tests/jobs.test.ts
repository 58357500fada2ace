// The job editor stores what it shows, runs what it shows, and says what an action will do.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../src/api/jobs.ts";
import { startGatedLoop } from "./gates.ts";
import { lookupAndLoop, type Server, sqlTask } from "./server.ts";
import { eventually, story, type User } from "./user.ts";

const only = [sqlTask("only", "SELECT 'first' AS v")];

async function countRuns(server: Server): Promise<number> {
  return (await server.call<{ runs: unknown[] }>("/api/rowcall/1/runs")).runs.length;
}

async function save(user: User) {
  await user.sees("Unsaved changes");
  await user.press("Save");
  await user.root.getByText("Unsaved changes").waitFor({ state: "detached" });
}

story("a dependency's outcome is shown as it is stored", async (user) => {
  const { server } = user;
  const tasks = [sqlTask("check", "SELECT 1"), { ...sqlTask("then", "SELECT 2"), depends_on: [{ task_key: "check" }] }];
  const jobId = await server.createJob({ name: "Branch", tasks });
  const stored = async () => (await server.settingsOf(jobId)).tasks?.[1]?.depends_on?.[0]?.outcome;
  await user.open(`/jobs/${jobId}`);
  await user.choose("Type", "If/else");
  await save(user);
  assert.equal(await stored(), "true");
  await user.press(/^then/);
  await user.choose("Outcome of check", "Either");
  await save(user);
  assert.equal(await stored(), undefined);
  assert.equal(await user.field("Outcome of check").inputValue(), "");
  await user.choose("Outcome of check", "false");
  await user.press(/^check/);
  await user.choose("Type", "SQL query");
  await user.press("Typed here");
  await user.type("SQL", "SELECT 1");
  await save(user);
  assert.equal(await stored(), undefined);
});

story("a job cannot be saved without a name", async (user) => {
  const jobId = await user.server.createJob({ name: "Named", tasks: only });
  await user.open(`/jobs/${jobId}`);
  await user.type("Job name", "  ");
  await user.sees("A job needs a name.");
  await user.press("Run now");
  await user.within("alert").sees("A job needs a name.");
  assert.equal((await user.server.settingsOf(jobId)).name, "Named");
  assert.equal(await countRuns(user.server), 0);
});

story("deleting a job says that it cancels its run", async (user) => {
  const { jobId, runId } = await startGatedLoop(user.server);
  await user.open(`/jobs/${jobId}`);
  await user.press("Delete the job");
  await user.find("heading", "Home").waitFor();
  assert.match(user.asked.join(), /cancels any run of it/);
  await user.open(`/runs/${runId}`);
  await user.seesRunState("Cancelled");
});

story("a double click starts one run, and its second click presses nothing else", async (user) => {
  const { server, page } = user;
  const parameters = [{ name: "day", default: "monday" }];
  const jobId = await server.createJob({ name: "Once", tasks: only, parameters });
  const posts: string[] = [];
  page.on("request", (request) => {
    const isStart = /run-now|repair/.test(request.url()) && !request.postData()?.includes("dry_run");
    if (isStart) posts.push(request.url());
  });
  for (const path of ["/", `/jobs/${jobId}`]) {
    await user.open(path);
    await user.find("button", "Run now").dblclick();
    await user.seesRunState("Succeeded");
  }
  await user.open(`/jobs/${jobId}`);
  await user.press("Run with other parameters");
  await user.within("dialog").find("button", "Run now").dblclick();
  await user.seesRunState("Succeeded");
  await user.press("Rerun this task");
  await user.within("dialog").sees("only");
  // As if the dialog had opened under the pointer.
  await user.find("button", "Rerun").dispatchEvent("click", { detail: 2 });
  await user.find("button", "Rerun").dblclick();
  await user.find("button", "Attempt 2 Succeeded").waitFor();
  assert.equal(posts.length, 4);
  assert.equal(await countRuns(server), 3);
});

story("Run now does not run a version that the page has not shown", async (user) => {
  const { server } = user;
  const jobId = await server.createJob({ name: "Moving", tasks: only });
  await user.open(`/jobs/${jobId}`);
  await user.sees("'first'");
  const tasks = [sqlTask("only", "SELECT 'second' AS v")];
  await server.call("/api/2.2/jobs/update", { job_id: jobId, new_settings: { tasks } });
  await user.press("Run now");
  await user.within("alert").sees("changed elsewhere");
  await user.sees("'second'");
  assert.equal(await countRuns(server), 0);
  await user.press("Run now");
  await user.seesRows(["v"], [["second"]]);
});

story("a blank parameter is pointed out before it is passed as empty text", async (user) => {
  const parameters = [
    { name: "day", default: "" },
    { name: "market", default: "NL" },
  ];
  const tasks = [sqlTask("only", "SELECT :day AS day, :market AS market")];
  const jobId = await user.server.createJob({ name: "Blank", tasks, parameters });
  const dialog = user.within("dialog");
  for (const path of ["/", `/jobs/${jobId}/settings`]) {
    await user.open(path);
    if (path !== "/") await user.sees(/passed as empty text: day$/);
    await user.press("Run now");
    await dialog.sees(/passed as empty text: day$/);
    await dialog.type("day", "monday");
    await dialog.root.getByText("passed as empty text").waitFor({ state: "detached" });
    await dialog.press("Run now");
    await user.seesRows(["day", "market"], [["monday", "NL"]]);
  }
});

story("a read-only token gets no form that takes an edit, and no draft", async (user) => {
  const { server } = user;
  const jobId = await server.createJob({ name: "Shown", tasks: only, continuous: { pause_status: "PAUSED" } });
  const { token } = await server.command<{ token: string }>("tokens", "create", "reader", "--read-only");
  await user.open(`/jobs/${jobId}`);
  await user.type("Job name", "A draft");
  await user.press("Sign out");
  await user.signIn(token);
  for (const path of [`/jobs/${jobId}/tasks`, `/jobs/${jobId}/settings`, "/jobs/new/settings"]) {
    await user.open(path);
    await user.find("heading", path.includes("new") ? "New job" : "Shown").waitFor();
    await user.field("Timeout (seconds)").waitFor();
    assert.equal(await user.root.locator("main :is(input:enabled, select:enabled)").count(), 0);
    assert.equal(await user.find("button", /^(Save|Save task|Resume|Add|Add task)$/).count(), 0);
  }
  await user.open(`/jobs/${jobId}`);
  assert.equal(await user.field("SQL").getAttribute("aria-readonly"), "true");
});

story("every trigger is shown, and can be paused and resumed", async (user) => {
  const { server } = user;
  await server.sql("CREATE TABLE orders (id INT)");
  const schedule = { quartz_cron_expression: "0 0 6 1 1 ? 2099", timezone_id: "UTC" };
  const cases: [name: "schedule" | "trigger" | "continuous", Partial<Settings>, text: string][] = [
    ["schedule", { schedule }, "On the schedule 0 0 6 1 1 ? 2099 (UTC)"],
    ["trigger", { schedule, trigger: { periodic: { interval: 2, unit: "WEEKS" } } }, "Every 2 weeks"],
    ["trigger", { trigger: { file_arrival: { url: "/Volumes/a/b/c" } } }, "When a file arrives in /Volumes/a/b/c"],
    [
      "trigger",
      { trigger: { table_update: { table_names: ["workspace.default.orders"] } } },
      "After an update of workspace.default.orders",
    ],
    ["continuous", { continuous: { pause_status: "UNPAUSED" } }, "Runs continuously"],
  ];
  for (const [name, triggers, text] of cases) {
    const jobId = await server.createJob({ name: "Fired", tasks: only, ...triggers });
    const status = async () => (await server.settingsOf(jobId))[name]?.pause_status;
    await user.open("/");
    await user.sees(text);
    await user.open(`/jobs/${jobId}`);
    const line = user.within("group", new RegExp(`^${name}$`, "i"));
    await line.sees(text);
    await line.press("Pause");
    await line.sees("Paused");
    assert.equal(await status(), "PAUSED");
    await eventually(() => line.find("button", "Resume").getAttribute("aria-disabled"), "false");
    await line.press("Resume");
    await eventually(status, "UNPAUSED");
  }
});

story("a trigger is set up in its form", async (user) => {
  const jobId = await user.server.createJob({ name: "Watch", tasks: only });
  await user.open(`/jobs/${jobId}/settings`);
  const form = user.within("region", "Trigger");
  await form.choose("Fires on", "A table's update");
  await form.type("Table 1", "orders");
  await form.sees("'orders' is not of the form catalog.schema.table");
  await form.type("Table 1", "main.sales.orders");
  await form.type("Wait after the last change (seconds)", "90");
  await form.find("checkbox", "Paused").check();
  await user.checkAccessibility();
  await save(user);
  assert.deepEqual((await user.server.settingsOf(jobId)).trigger, {
    pause_status: "PAUSED",
    table_update: { table_names: ["main.sales.orders"], wait_after_last_change_seconds: 90 },
  });
});

story(
  "a problem is shown at its field, and never at a line of the settings or a file of the server's",
  async (user) => {
    const { server } = user;
    await server.saveNotebook("/Workspace/n", "print(dbutils.widgets.get('market'))");
    const work = { task_key: "work", notebook_task: { notebook_path: "/Workspace/n" } };
    const jobId = await server.createJob({ name: "Faulty", tasks: lookupAndLoop("SELECT 1,\n  :day", work) });
    await user.open(`/jobs/${jobId}`);
    const problemOf = (region: string, label: string) =>
      user
        .find("region", region)
        .locator(".field", { has: user.page.getByText(label, { exact: true }) })
        .locator(".problem");
    await problemOf("Task", "Parameters").getByText("nothing passes :day").waitFor();
    await user.press("File");
    await problemOf("Task", "Path").getByText("This is required.").waitFor();
    await user.type("Path", "missing.sql");
    await problemOf("Task", "Path")
      .getByText(/^there is no file 'missing.sql'[^;]*$/)
      .waitFor();
    await user.press(/^loop/);
    await problemOf("For each row", "Parameters").getByText("nothing passes the widget 'market'").waitFor();
    await user.within("region", "For each row").type("Task name", "loop");
    await user.press("Save");
    await user.within("alert").sees("is also used by another task");
    await user.root.locator(".problem-list summary").click();
    const text = await user.root.locator("main").innerText();
    assert.doesNotMatch(text, /tasks\[|settings:|on line \d/);
    assert.ok(!text.includes(server.folder), text);
    await user.within("alert").follow("lookup › Path");
    assert.equal(await user.field("Path").inputValue(), "missing.sql");
  },
);

story("a fault in a task's code is shown at the field that names the code", async (user) => {
  const { server } = user;
  await server.saveNotebook("/Workspace/n", "x = 1", "%sql\nSELECT 3 +* 3");
  const query = { display_name: "broken", query_text: "SELECT 2 +* 2" };
  const { id } = await server.call<{ id: string }>("/api/2.0/sql/queries", { query });
  const tasks = [
    sqlTask("typed", "SELECT 1"),
    { task_key: "saved", sql_task: { warehouse_id: "default", query: { query_id: id } } },
    { task_key: "cells", notebook_task: { notebook_path: "/Workspace/n" } },
  ];
  await user.open(`/jobs/${await server.createJob({ name: "Code", tasks })}`);
  await user.type("SQL", "SELECT 1,\n1 +* 1");
  await user.root.locator(".field .problem", { hasText: "Syntax error" }).waitFor();
  await user.root.locator(".problem-list > summary").click();
  const fields = user.root.locator(".problem-list .problem", { hasText: "Syntax error" }).locator("a");
  await eventually(async () => (await fields.allTextContents()).sort(), ["cells › Path", "saved › SQL", "typed › SQL"]);
});

story("a job that was only run from its files says that it runs them afresh, and never fires", async (user) => {
  const { server } = user;
  const schedule = { quartz_cron_expression: "0 0 6 * * ?", timezone_id: "UTC" };
  writeFileSync(join(server.folder, "job.json"), JSON.stringify({ name: "Loose", tasks: only, schedule }));
  await server.command("run", "job.json");
  await user.open("/");
  await user.sees("Not deployed");
  await user.follow("Loose");
  await user.sees("Run now reads those files again");
  await user.sees("Nothing fires until the job is deployed.");
  assert.equal(await user.find("button", "Pause").count(), 0);
});
