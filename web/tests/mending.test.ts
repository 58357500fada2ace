// Watching a loop, finding what went wrong, and running only that again.
import assert from "node:assert/strict";
import type { RunSummary } from "../src/api/runs.ts";
import { startGatedLoop, states } from "./gates.ts";
import { seesOnScreen } from "./screen.ts";
import { lookupAndLoop, type Server, sqlTask } from "./server.ts";
import { eventually, story } from "./user.ts";

const DIALOG = "This is what will run";

/** A job that divides by each row's `n`, and its first run. */
async function runSizes(server: Server, values: string) {
  await server.sql(`CREATE TABLE sizes AS SELECT * FROM VALUES ${values} t(market, n)`);
  const check = sqlTask("check", "SELECT 1 / int(:n)", { n: "{{input.n}}" });
  const jobId = await server.createJob({
    name: "Sizes",
    tasks: lookupAndLoop("SELECT * FROM sizes ORDER BY market", check),
  });
  return { jobId, runId: await server.run(jobId) };
}

story("a running attempt shows its output so far", async (user) => {
  const { runId, open } = await startGatedLoop(user.server);
  await user.open(`/runs/${runId}/loop/0`);
  const drawer = user.within("dialog", "Iteration 0");
  await drawer.sees("at the gate of a");
  await drawer.sees("Running");
  open("a");
  await drawer.sees(/^at the gate of a\s+default\s*$/);
  await drawer.root.getByText("Output appears here").waitFor({ state: "detached" });
});

story("an error is placed in its cell, and that cell comes into view", async (user) => {
  const { server } = user;
  await server.saveNotebook("/Workspace/n", "for n in range(200): print(n)", "a = 1\nb = 0\nprint(a / b)");
  const work = { task_key: "work", notebook_task: { notebook_path: "/Workspace/n" } };
  const tasks = [...lookupAndLoop("SELECT 1 AS n", work), { ...work, task_key: "alone" }];
  const runId = await server.run(await server.createJob({ name: "Long", tasks }));
  for (const part of ["alone", "loop/0"]) {
    await user.open(`/runs/${runId}/${part}`);
    await user.within("alert").sees("Cell 2, line 3");
    await seesOnScreen(user.root.locator(".raised"));
  }
  assert.doesNotMatch(await user.root.locator(".run-facts").innerText(), /n\.py/);
});

story("one corrected row is rerun with its new values, and the others keep theirs", async (user) => {
  const { server } = user;
  const { runId } = await runSizes(server, "('DE', 0), ('JP', 1), ('NL', 0)");
  await server.sql("UPDATE sizes SET n = 5 WHERE market = 'NL'; UPDATE sizes SET n = 7 WHERE market = 'JP'");
  await user.open(`/runs/${runId}/loop/2`);
  await user.press("Rerun this iteration");
  const dialog = user.within("dialog", DIALOG);
  await dialog.sees("NL · 0");
  await dialog.sees("keep the values that this run read");
  await dialog.find("checkbox").check();
  await dialog.sees("n: 0 → 5");
  await dialog.within("listitem", "lookup").sees("Reads the rows again");
  await dialog.sees(/^1 iteration$/);
  await user.checkAccessibility();
  await dialog.press("Rerun");
  await user.find("button", /^Attempt 2/).waitFor();
  await user.within("dialog", "Iteration 2").press("Close");
  await user.within("group", "Iterations").seesRows(
    ["market", "n", "State", "Attempts"],
    [
      ["DE", "0", "Failed", "1"],
      ["JP", "1", "Succeeded", "1"],
      ["NL", "5", "Succeeded", "2"],
    ],
  );
});

story("a row that cannot be told from other changed ones is not rerun", async (user) => {
  const { runId } = await runSizes(user.server, "('DE', 0), ('NL', 0)");
  await user.server.sql("UPDATE sizes SET market = lower(market), n = 3; INSERT INTO sizes VALUES ('be', 3)");
  await user.open(`/runs/${runId}/loop/1`);
  await user.press("Rerun this iteration");
  const dialog = user.within("dialog", DIALOG);
  await dialog.find("checkbox").check();
  await dialog.within("alert").sees("it is not clear which is iteration 1");
  assert.ok(await dialog.find("button", "Rerun").isDisabled());
  await user.page.evaluate(() => localStorage.setItem("language", "ja"));
  await user.page.reload();
  await user.press("このイテレーションを再実行");
  await user.find("checkbox", /読み直す/).check();
  await user.sees("どれがイテレーション 1 の行か特定できません");
});

story("the rerun dialog names dropped rows, and each loop that will run whole", async (user) => {
  const { server } = user;
  const { jobId } = await runSizes(server, "('DE', 0), ('JP', 1), ('NL', 0)");
  const for_each_task = { inputs: "[1, 2]", task: sqlTask("inner", "SELECT 1") };
  const later = { task_key: "later", depends_on: [{ task_key: "loop" }], run_if: "ALL_DONE", for_each_task };
  await server.call("/api/2.2/jobs/update", { job_id: jobId, new_settings: { tasks: [later] } });
  const runId = await server.run(jobId);
  await server.sql("DELETE FROM sizes WHERE market = 'DE'");
  await user.open(`/runs/${runId}/lookup`);
  const dialog = user.within("dialog", DIALOG);
  await user.press("Rerun this task");
  await dialog.within("listitem", "loop").sees("The whole loop will run");
  await dialog.press("Cancel");

  await user.press("Rerun all failed");
  await dialog.within("listitem", "later").sees("The whole loop will run");
  await dialog.within("listitem", "loop").sees("2 iterations");
  await dialog.find("checkbox").check();
  await dialog.sees("1 row can no longer be found");
  await dialog.sees(/^#0DE · 0Dropped$/);
  await dialog.press("Rerun");
  await user.press(/^loop/);
  await user.seesRows(["State"], [["Excluded"], ["Succeeded"], ["Failed"]]);
});

story("a row that waits for its retry is nowhere called queued", async (user) => {
  const { server } = user;
  const check = { ...sqlTask("check", "SELECT 1 / 0"), max_retries: 1, min_retry_interval_millis: 3_600_000 };
  const jobId = await server.createJob({ name: "Patient", tasks: lookupAndLoop("SELECT 1 AS n", check) });
  await user.open(`/runs/${await server.startRun(jobId)}/loop`);
  await user.press("Waiting to retry 1");
  await user.seesRows(["State"], [["Waiting to retry"]]);
  assert.equal(await user.find("button", /^Queued/).count(), 0);
  await user.follow("Iteration 0");
  await user.within("dialog").sees("Waiting to retry");
  await user.open(`/jobs/${jobId}/history`);
  await user.find("link", /Run 1: Waiting to retry$/).waitFor();
});

story("a cancelled rerun leaves the rows that it never started as they were", async (user) => {
  const { runId, open, close } = await startGatedLoop(user.server);
  for (const name of "abc") open(name);
  await user.open(`/runs/${runId}/loop`);
  await user.seesRunState("Succeeded");
  close("a");
  await user.find("checkbox", /^Select all/).click();
  await user.press("Rerun 3 selected");
  await user.press("Rerun");
  await user.seesRows(["name", "State"], states("Running", "Queued", "Queued"));
  await user.press("Cancel the run");
  await user.seesRows(["name", "State"], states("Cancelled", "Succeeded", "Succeeded"));
  await user.find("button", "Succeeded 2").waitFor();
});

story("a run's duration leaves out the time between its repairs", async (user) => {
  const { server } = user;
  const { runId } = await runSizes(server, "('DE', 1)");
  await user.open(`/runs/${runId}/loop/0`);
  await user.press("Rerun this iteration");
  await user.press("Rerun");
  await user.find("button", "Attempt 2 Succeeded").waitFor();
  await user.seesRunState("Succeeded");
  const run = await server.call<RunSummary & { run_duration: number }>(`/api/2.2/jobs/runs/get?run_id=${runId}`);
  assert.ok(run.run_duration < run.end_time - run.start_time);
  const seconds = (run.run_duration / 1000).toLocaleString("en", { maximumFractionDigits: 1 });
  const shown = run.run_duration < 1000 ? `${run.run_duration} ms` : `${seconds} s`;
  await eventually(() => user.root.locator(".run-facts dd").nth(1).textContent(), shown);
  await user.open("/runs");
  await user.seesRows(["Duration"], [[shown]]);
});

story("errors with one cause are one group, which selects exactly its rows", async (user) => {
  const values = "('a', 'one'), ('b', '0'), ('c', 'two'), ('d', 'three'), ('Division by zero.', '1')";
  const { runId } = await runSizes(user.server, values);
  await user.open(`/runs/${runId}`);
  await eventually(() => user.find("list", "Errors").locator("strong").allTextContents(), ["3 ×", "1 ×"]);
  await user.press(/^1 ×/);
  await user.seesRows(["market"], [["b"]]);
  await user.press(/^3 ×/);
  await user.seesRows(["market"], [["a"], ["c"], ["d"]]);
  const csv = await user.download(user.find("link", "Download CSV"));
  assert.equal(csv.trim().split("\r\n").length, 4);
  await user.follow("Iteration 1");
  await user.press("Next");
  await user.within("dialog", "Iteration 3").press("Close");
  await user.press("One kind of error");
  await user.sees("5 iterations");
});

story("a search ignores the spaces around it", async (user) => {
  const { jobId, runId } = await runSizes(user.server, "('DE', 1), ('NL', 1)");
  for (const [path, label] of [
    [`/runs/${runId}`, "Search values and errors"],
    [`/jobs/${jobId}/history`, "Search rows"],
  ] as const) {
    await user.open(path);
    await user.type(label, " NL\u3000");
    await user.seesRows(["market"], [["NL"]]);
    assert.equal(await user.field(label).inputValue(), " NL\u3000");
  }
  await user.server.createJob({ name: "Other" });
  await user.open("/");
  await user.type("Search jobs", " sizes ");
  await user.seesRows(["Name"], [["Sizes"]]);
});

for (const width of [1360, 390]) {
  story(
    `a wide row's state stays in view in a window of ${width} px`,
    async (user) => {
      const { server } = user;
      const columns = Array.from({ length: 20 }, (_, at) => `'a rather long value' AS column_${at}`);
      const tasks = lookupAndLoop(`SELECT ${columns.join(", ")}`, sqlTask("work", "SELECT 1"));
      const jobId = await server.createJob({ name: "Wide", tasks });
      await user.open(`/runs/${await server.run(jobId)}`);
      const table = user.find("group", "Iterations");
      await table.getByText("Succeeded").waitFor();
      for (const left of [0, 100_000]) {
        await table.scrollIntoViewIfNeeded();
        await table.evaluate((element, to) => element.scrollTo({ left: to }), left);
        await seesOnScreen(table.getByText("Succeeded"));
      }
      await user.open(`/jobs/${jobId}/history`);
      await seesOnScreen(user.find("link", /Run 1: Succeeded$/));
    },
    { viewport: { width, height: 900 } },
  );
}

story("the history by row has each run's date and each row's last success", async (user) => {
  const { server } = user;
  const { jobId, runId } = await runSizes(server, "('DE', 0), ('NL', 1)");
  await server.call("/api/2.2/jobs/update", {
    job_id: jobId,
    new_settings: { tasks: lookupAndLoop("SELECT * FROM sizes ORDER BY market", sqlTask("check", "SELECT 1 / 0")) },
  });
  await server.run(jobId);
  await user.open(`/jobs/${jobId}/history`);
  await user.find("columnheader", /^#2 \d+ [A-Z][a-z]+$/).waitFor();
  await user.find("row", /^DE .* None 2 of 2$/).waitFor();
  await user.within("row", /^NL/).follow(/\d\d:\d\d:\d\d$/);
  await user.within("dialog", "Iteration 1").sees("Succeeded");
  assert.equal(new URL(user.page.url()).pathname, `/runs/${runId}/loop/1`);
});
