import assert from "node:assert/strict";
import { startGatedLoop, states } from "./gates.ts";
import { lookupAndLoop, sqlTask } from "./server.ts";
import { eventually, story } from "./user.ts";

story("a live loop shows its queued rows, pace and warnings, and can be cancelled and finished", async (user) => {
  const { runId, open } = await startGatedLoop(user.server);
  await user.open(`/runs/${runId}`);
  await user.seesRows(["name", "State"], states("Running", "Queued", "Queued"));
  open("a");
  await user.seesRows(["name", "State"], states("Succeeded", "Running", "Queued"));
  await user.sees(/1 at a time · [\d.]+ a (second|minute) · about .* left/);
  await user.find("button", /^loop For each Running/).waitFor();
  await eventually(() => user.find("progressbar").getAttribute("aria-valuenow"), "1");
  await user.sees(/forgotten/);
  await user.press("Cancel the run");
  await user.seesRunState("Cancelled");
  await user.seesRows(["name", "State"], states("Succeeded", "Cancelled", "Cancelled"));
  open("b");
  open("c");
  await user.press("Rerun all failed");
  await user.within("dialog").sees("2 iterations");
  await user.press("Rerun");
  await user.seesRows(["name", "State"], states("Succeeded", "Succeeded", "Succeeded"));
});

story("an open page catches up when the server restarts", async (user) => {
  const { runId, open } = await startGatedLoop(user.server);
  await user.open(`/runs/${runId}`);
  await user.seesRows(["name", "State"], states("Running", "Queued", "Queued"));
  await user.server.kill();
  await user.sees("This page will catch up");
  await user.seesRows(["name", "State"], states("Running", "Queued", "Queued"));
  for (const name of "abc") open(name);
  await user.server.start();
  await user.seesRows(["name", "State"], states("Succeeded", "Succeeded", "Succeeded"));
  await user.root.getByText("This page will catch up").waitFor({ state: "detached" });
});

story("an overtaken run waits to be resumed, and a failed attempt shows what it had written", async (user) => {
  const { server } = user;
  await server.sql("CREATE TABLE t (n BIGINT); CREATE VIEW slow AS SELECT max(id % 7) FROM range(1000000000000000)");
  const load = sqlTask("load", "INSERT INTO t SELECT * FROM range(3); TABLE slow");
  const jobId = await server.createJob({ name: "Load", tasks: [load] });
  const runId = await server.startRun(jobId);
  await eventually(async () => (await server.sql("TABLE t")).length, 3);
  await server.kill();
  await server.sql("CREATE OR REPLACE VIEW slow AS SELECT raise_error('no') AS n");
  await assert.rejects(server.command("run", String(jobId)));
  await server.start();
  await user.open(`/runs/${runId}`);
  await user.sees("run 2 of its job has begun since");
  await user.find("button", /^load SQL query Interrupted/).waitFor();
  await user.press("Resume anyway");
  await user.seesRunState("Failed");
  await user.within("region", "Already written").sees("3 rows");
  await user.checkAccessibility();
  await user.press("Rerun all failed");
  await user.within("dialog").sees("Had written workspace.default.t (3 rows)");
});

story("a page that was first opened while the server was away appears once it is back", async (user) => {
  await user.server.kill();
  await user.sees("This page will catch up");
  await user.goTo("Control tables");
  await user.sees("This page could not be shown");
  await user.server.start();
  await user.sees("No tables yet");
  assert.match(user.faults.shift() ?? "", /Failed to fetch dynamically imported module/);
});

story("a large loop is scrolled, searched, sorted and rerun in part", async (user) => {
  const { server } = user;
  await server.sql(
    "CREATE TABLE broken AS SELECT * FROM VALUES (7, 'x'), (500, 'x'), (900, 'x'), (1500, 'y') t(id, v)",
  );
  const check = "SELECT raise_error(concat('bad ', v)) FROM broken WHERE id = :id";
  const rows = "SELECT id, concat('store ', id) AS name FROM range(2000) ORDER BY id";
  const jobId = await server.createJob({
    name: "Stores",
    tasks: lookupAndLoop(rows, sqlTask("check", check, { id: "{{input.id}}" })),
  });
  await user.open(`/runs/${await server.run(jobId)}/loop`);
  const table = user.find("group", "Iterations");
  await user.sees("store 0");
  await table.press("End");
  await user.sees("store 1999");
  assert.ok((await table.locator("tr").count()) < 60);

  await user.type("Search values and errors", "STORE 1234");
  await user.seesRows(["#", "name"], [["1234", "store 1234"]]);
  await user.press(/^3 ×.*bad x/);
  await user.seesRows(["id"], [["7"], ["500"], ["900"]]);
  await user.press(/^3 ×/);
  await user.press("Failed 4");
  await user.press("id");
  await user.press("id");
  await user.page.reload();
  await user.seesRows(["id"], [["1500"], ["900"], ["500"], ["7"]]);
  const csv = await user.download(user.find("link", "Download CSV"));
  assert.deepEqual(csv.match(/store \d+/g), ["store 1500", "store 900", "store 500", "store 7"]);
  await user.follow("Iteration 900");
  await user.press("Next");
  await user.within("dialog", "Iteration 500").sees("bad x");
  await user.press("Close");

  await server.sql("DELETE FROM broken");
  await user.find("checkbox", /^Select all/).click();
  await user.find("button", "Rerun 4 selected").waitFor();
  for (const index of [500, 1500]) await user.find("checkbox", `Select iteration ${index}`).uncheck();
  await user.press("Rerun 2 selected");
  await user.within("dialog").sees("2 iterations");
  await user.press("Rerun");
  await user.seesRows(["id"], [["1500"], ["500"]]);
  await user.seesRunState("Failed");
  await user.find("button", "Clear the selection").waitFor({ state: "detached" });
  await user.press("Timeline");
  await user.find("img", /^Running at once, up to [12]$/).waitFor();
  await user.press("Rerun 1");
  await eventually(async () => (await user.find("link", /store/).allInnerTexts()).length, 2);
});

story("the home page and the history by row lead to each result", async (user) => {
  const { server } = user;
  await user.press("Load the two examples");
  await user.follow("Market sales (query)");
  await user.press("Run now");
  await user.seesRunState("Succeeded");

  const check = sqlTask("check", "SELECT 1 / :n", { n: "{{input.n}}" });
  const schedule = { quartz_cron_expression: "0 0 6 1 1 ? 2099", timezone_id: "UTC" };
  const tasks = lookupAndLoop("SELECT * FROM sizes ORDER BY market", check);
  const jobId = await server.createJob({ name: "Sizes", tasks, schedule });
  for (const values of ["('JP', 1), ('NL', 1)", "('DE', 1), ('JP', 1), ('NL', 0)"]) {
    await server.sql(`CREATE OR REPLACE TABLE sizes AS SELECT * FROM VALUES ${values} t(market, n)`);
    await server.run(jobId);
  }
  await user.goTo("Home");
  const line = user.within("row", /^Sizes Run 3: Failed Run 2: Succeeded Failed .*2099/);
  await line.root.waitFor();
  await user.choose("State", "Failed");
  await eventually(() => user.find("link", /^#/).allTextContents(), ["#3 Sizes"]);
  await line.follow("Sizes");
  await user.follow("History by row");
  await user.choose("Match rows by", "market");
  await user.seesRows(["market"], [["DE"], ["JP"], ["NL"]]);
  await user.find("row", /^DE .*Run 3: Succeeded Not in this run \d/).waitFor();
  await user.find("link", /^NL.*Run 2: Succeeded$/).waitFor();
  await user.follow(/^NL.*Run 3: Failed$/);
  await user.within("dialog", "Iteration 2").sees("DIVIDE_BY_ZERO");
});

story("an iteration's writes can be taken back, and then the rest of the run's", async (user) => {
  const { server } = user;
  await server.sql("CREATE TABLE loaded (name STRING)");
  const load = sqlTask("load", "INSERT INTO loaded VALUES (:name)", { name: "{{input.name}}" });
  const tasks = lookupAndLoop("SELECT * FROM VALUES ('a'), ('b'), ('c') AS t(name) ORDER BY name", load);
  const runId = await server.run(await server.createJob({ name: "Load", tasks }));
  const takeBack = async (rows: RegExp) => {
    const dialog = user.within("dialog", "This is what will be taken back");
    await dialog.sees(rows);
    await dialog.press("Take them back");
    await dialog.sees("The writes have been taken back.");
  };
  await user.open(`/runs/${runId}/loop/1`);
  await user.within("dialog").press("Undo");
  await takeBack(/1 row to remove/);
  assert.equal((await server.sql("SELECT * FROM loaded WHERE name <> 'b'")).length, 2);
  await user.open(`/runs/${runId}`);
  await user.press("Undo the run");
  await takeBack(/2 rows to remove/);
  assert.equal((await server.sql("TABLE loaded")).length, 0);
});
