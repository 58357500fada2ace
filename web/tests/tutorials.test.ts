// Both tutorials, each with a nested notebook and with nested SQL, from an empty home by clicks and typing alone.
import { eventually, story, type User, type View } from "./user.ts";

interface Tutorial {
  name: string;
  setup: string;
  table: string;
  columns: [string, string];
  rows: [string, string][];
  notebook: string;
  query: string;
  /** The newer tutorial saves its queries first. The older types them into the tasks. */
  savesQueries: boolean;
  /** Checks the output of the last of `rows`. */
  seesOutput: (view: View) => Promise<void>;
  /** A row to add, one whose iteration fails, and what puts that right. */
  added: [string, string];
  failing: [string, string];
  mend: (user: User) => Promise<void>;
}

async function runSql(user: User, text: string) {
  await user.goTo("SQL editor");
  await user.type("SQL", text);
  await user.press("Run");
  await user.find("button", "Download CSV").or(user.root.getByText("The statements ran")).waitFor();
}

async function saveQuery(user: User, name: string, text: string) {
  await user.goTo("SQL editor");
  await user.follow("New query");
  await eventually(() => user.field("Query name").inputValue(), "New query");
  await user.type("SQL", text);
  await user.type("Query name", name);
  await user.press("Save");
  await user.find("link", name).waitFor();
}

/** Gives its path. */
async function writeNotebook(user: User, name: string, code: string): Promise<string> {
  await user.goTo("Notebooks");
  await user.press("New notebook");
  await user.type("Name", name);
  const folder = await user.field("Folder").inputValue();
  await user.press("Create");
  await user.type("Cell 1", code);
  await user.press("Run all");
  await user.sees("Succeeded");
  return `${folder}/${name}`;
}

async function giveSql(form: View, tutorial: Tutorial, name: string, text: string) {
  if (tutorial.savesQueries) {
    await form.choose("Saved query", name);
  } else {
    await form.press("Typed here");
    await form.type("SQL", text);
  }
  await form.field("SQL warehouse").selectOption({ index: 0 });
}

async function complete(user: User, field: View, label: string, typed: string, reference: string) {
  await field.field(label).pressSequentially(typed);
  await user.find("option", reference).click();
  await eventually(() => field.field(label).textContent(), `{{${reference}}}`);
}

async function buildJob(user: User, tutorial: Tutorial, lookup: string, notebookPath?: string) {
  await user.goTo("New job");
  await user.type("Job name", tutorial.name);
  await user.press("SQL query");
  const form = user.within("region", "Task");
  await form.type("Task name", "read_rows");
  await giveSql(form, tutorial, "read_rows", lookup);
  await user.press("Create task");
  await user.find("link", "History by row").waitFor();

  await user.press("Add task");
  await user.press("For each");
  await form.type("Task name", "each_row");
  await eventually(() => form.find("checkbox", "read_rows").isChecked(), true);
  await complete(user, form, "Inputs", "{{", "tasks.read_rows.output.rows");
  await form.type("Concurrency", "2");
  await user.press("Add a task to loop over");
  const nested = user.within("region", "For each row");
  await nested.type("Task name", "analyse");
  if (notebookPath === undefined) {
    await nested.choose("Type", "SQL query");
    await giveSql(nested, tutorial, "analyse", tutorial.query);
  } else {
    await nested.type("Path", notebookPath);
  }
  for (const [at, column] of tutorial.columns.entries()) {
    await nested.press("Add");
    await nested.type(`Key ${at + 1}`, column);
    await complete(user, nested, `Value ${at + 1}`, "{{in", `input.${column}`);
  }
  await user.press("Create task");
  await user.find("button", "Save task").waitFor();
  await user.find("button", /^each_row For each analyse$/).waitFor();
}

async function addRow(user: User, { table, columns }: Tutorial, row: [string, string]) {
  await user.goTo("Control tables");
  await user.follow(table);
  await user.press("Add row");
  await user.type(columns[0], row[0]);
  await user.type(columns[1], row[1]);
  await user.press("Save");
  await user.find("button", "Save").waitFor({ state: "detached" });
  await user.find("cell", row[0]).waitFor();
}

async function runFromHome(user: User) {
  await user.goTo("Home");
  await user.press("Run now");
}

async function follow(user: User, tutorial: Tutorial, body: "notebook" | "SQL") {
  const { columns, rows, added, failing } = tutorial;
  const lookup = `SELECT ${columns.join(", ")} FROM workspace.config.${tutorial.table} ORDER BY 1`;
  await runSql(user, tutorial.setup);
  const notebookPath = body === "notebook" ? await writeNotebook(user, "analyse", tutorial.notebook) : undefined;
  if (tutorial.savesQueries && body === "SQL") await saveQuery(user, "analyse", tutorial.query);
  if (tutorial.savesQueries) await saveQuery(user, "read_rows", lookup);
  await buildJob(user, tutorial, lookup, notebookPath);
  await user.follow("Preview");
  await user.seesRows(columns, rows);

  const iterations = user.within("group", "Iterations");
  const headings = [...columns, "State", "Attempts"];
  const succeeded = [...rows, added].map((row) => [...row, "Succeeded", "1"]);
  await user.press("Run now");
  await user.seesRunState("Succeeded");
  await user.press(/^each_row/);
  await iterations.seesRows(headings, succeeded.slice(0, -1));
  await iterations.find("cell", rows.at(-1)?.[0]).click();
  const drawer = user.within("dialog", `Iteration ${rows.length - 1}`);
  await eventually(() => drawer.find("region", "Parameters").locator("dd").count(), 2);
  await tutorial.seesOutput(drawer);
  await drawer.press("Close");

  await addRow(user, tutorial, added);
  await runFromHome(user);
  await iterations.seesRows(headings, succeeded);

  await addRow(user, tutorial, failing);
  await runFromHome(user);
  await user.seesRunState("Failed");
  await iterations.seesRows(headings, [...succeeded, [...failing, "Failed", "1"]]);
  await user.within("list", "Errors").sees("DIVIDE_BY_ZERO");
  await tutorial.mend(user);
  await user.goTo("Runs");
  await user.root.getByRole("link", { name: tutorial.name }).first().click();
  await user.follow(`Iteration ${succeeded.length}`);
  await user.press("Rerun this iteration");
  const question = user.within("dialog", "This is what will run");
  await question.sees(/^1 iteration$/);
  await question.sees(failing.join(" · "));
  await question.press("Rerun");
  await user.press(/^Attempt 1/);
  await user.within("dialog").sees("DIVIDE_BY_ZERO");
  await user.press("Close");
  await user.seesRunState("Succeeded");
  await iterations.seesRows(headings, [...succeeded, [...failing, "Succeeded", "2"]]);
}

const marketQuery = `SELECT sum(amount) AS total, sum(amount) / sum(units) AS unit_price FROM sales.transactions
WHERE market = :market AND currency_code = :currency`;

const markets: Tutorial = {
  name: "Market analysis",
  setup: `CREATE SCHEMA config;
CREATE SCHEMA sales;
CREATE OR REPLACE TABLE config.markets AS
SELECT * FROM VALUES ('NL', 'EUR'), ('UK', 'GBP'), ('US', 'USD') AS t(market, currency);
CREATE TABLE sales.transactions AS SELECT * FROM VALUES
  ('NL', 'EUR', 10, 1), ('UK', 'GBP', 20, 1), ('US', 'USD', 30, 1), ('US', 'USD', 40, 3), ('US', 'EUR', 50, 1),
  ('VN', 'VND', 60, 1), ('ZA', 'ZAR', 70, 0) AS t(market, currency_code, amount, units);`,
  table: "markets",
  columns: ["market", "currency"],
  rows: [
    ["NL", "EUR"],
    ["UK", "GBP"],
    ["US", "USD"],
  ],
  notebook: `dbutils.widgets.text("market", "NL")
dbutils.widgets.text("currency", "EUR")
market, currency = dbutils.widgets.get("market"), dbutils.widgets.get("currency")
sales = spark.table("sales.transactions").filter(f"market = '{market}' AND currency_code = '{currency}'")
display(sales.selectExpr("sum(amount) AS total", "sum(amount) / sum(units) AS unit_price"))`,
  query: marketQuery,
  savesQueries: false,
  seesOutput: (view) => view.seesRows(["total", "unit_price"], [["70", "17.5"]]),
  added: ["VN", "VND"],
  failing: ["ZA", "ZAR"],
  mend: (user) => runSql(user, "UPDATE sales.transactions SET units = 7 WHERE market = 'ZA'"),
};

// The share has no value for a segment without homes, which is how an iteration comes to fail.
const segmentQuery = `SELECT :property_type AS segment, min(base_price) >= :min_price AS is_above, 1 / count(*) AS share
FROM samples.wanderbricks.properties WHERE property_type = :property_type AND base_price >= :min_price`;

function segments(mend: Tutorial["mend"]): Tutorial {
  return {
    name: "Segment analysis",
    setup: `USE CATALOG workspace;
CREATE SCHEMA IF NOT EXISTS config;
CREATE OR REPLACE TABLE config.property_segments AS
SELECT * FROM VALUES ('Historical Place', 100), ('Ski Resort', 250), ('Summer Getaway', 200)
AS t(property_type, min_price);`,
    table: "property_segments",
    columns: ["property_type", "min_price"],
    rows: [
      ["Historical Place", "100"],
      ["Ski Resort", "250"],
      ["Summer Getaway", "200"],
    ],
    notebook: segmentNotebook(segmentQuery),
    query: segmentQuery,
    savesQueries: true,
    seesOutput: (view) => view.seesRows(["segment", "is_above"], [["Summer Getaway", "true"]]),
    added: ["Urban Year-Round", "150"],
    failing: ["Volcano Rim", "90"],
    mend,
  };
}

function segmentNotebook(query: string): string {
  return `dbutils.widgets.text("property_type", "Ski Resort")
dbutils.widgets.text("min_price", "250")
row = {name: dbutils.widgets.get(name) for name in ("property_type", "min_price")}
display(spark.sql("""${query}""", args=row))`;
}

const mendedQuery = segmentQuery.replace("1 / count(*)", "try_divide(1, count(*))");

async function save(user: User) {
  await user.sees("Unsaved changes");
  await user.press("Save");
  await user.root.getByText("Unsaved changes").waitFor({ state: "detached" });
}

async function mendNotebook(user: User) {
  await user.goTo("Notebooks");
  await user.follow("My folder");
  await user.follow("analyse");
  await user.type("Cell 1", segmentNotebook(mendedQuery));
  await save(user);
}

async function mendQuery(user: User) {
  await user.goTo("SQL editor");
  await user.follow("analyse");
  await eventually(() => user.field("Query name").inputValue(), "analyse");
  await user.type("SQL", mendedQuery);
  await save(user);
}

story("the markets tutorial with a notebook", (user) => follow(user, markets, "notebook"));
story("the markets tutorial with SQL", (user) => follow(user, markets, "SQL"));
story("the segments tutorial by an engineer with just the privileges that it states", async (user) => {
  await user.server.command("users", "create", "engineer");
  await user.server.sql("GRANT USE CATALOG, CREATE SCHEMA ON CATALOG workspace TO engineer");
  const { token } = await user.server.command<{ token: string }>("tokens", "create", "laptop", "--user", "engineer");
  await user.press("Sign out");
  await user.signIn(token);
  await follow(user, segments(mendNotebook), "notebook");
});
story("the segments tutorial with SQL", (user) => follow(user, segments(mendQuery), "SQL"));
