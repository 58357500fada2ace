// The SQL editor's keys and parameters.
import assert from "node:assert/strict";
import { eventually, story } from "./user.ts";

story("Ctrl+Enter runs the selection, and places its error in the whole text", async (user) => {
  const { keyboard } = user.page;
  await user.goTo("SQL editor");
  await user.type("SQL", "SELECT 1 AS one;\nSELECT :unset; SELECT nothing");
  for (const key of ["Control+Home", "Shift+End", "Control+Enter"]) await keyboard.press(key);
  await user.seesRows(["one"], [["1"]]);
  await user.sees("Only the selection ran");
  await keyboard.press("Control+End");
  for (let left = "SELECT nothing".length; left > 0; left--) await keyboard.press("Shift+ArrowLeft");
  await keyboard.press("Control+Enter");
  await user.sees("Line 2, column 23");
  await eventually(() => user.root.locator(".cm-lintRange-error").allTextContents(), ["nothing"]);
});

story("Enter begins a new line, and Tab accepts a completion", async (user) => {
  const { keyboard } = user.page;
  await user.goTo("SQL editor");
  await user.find("button", "samples").waitFor(); // The catalog has arrived.
  await user.field("SQL").pressSequentially("SELECT 1 AS sam");
  await user.find("option", "samples").waitFor();
  await keyboard.press("Enter");
  await keyboard.type("FROM sampl");
  await user.root.getByRole("option", { name: "samples", selected: true }).waitFor();
  await user.root.locator(".cm-tooltip-autocomplete-disabled").waitFor({ state: "detached" });
  await keyboard.press("Tab");
  await user.seesCode("SQL", "SELECT 1 AS sam\nFROM samples");
});

story("a blank parameter runs only once the user has said what it stands for", async (user) => {
  await user.goTo("SQL editor");
  await user.type("SQL", "SELECT :market AS market");
  for (const [choice, shown] of [["Run with NULL", "NULL"] as const, ["Run with empty text", '""'] as const]) {
    await user.press("Run");
    await user.within("alert").sees("No value for :market");
    await user.press(choice);
    await user.seesRows(["market"], [[shown]]);
  }
});

story("a double click runs a statement once", async (user) => {
  await user.server.sql("CREATE TABLE log (n INT)");
  await user.goTo("SQL editor");
  await user.type("SQL", "INSERT INTO log VALUES (1); SELECT count(*) AS n FROM log");
  await user.find("button", "Run").dblclick({ delay: 100 });
  await user.seesRows(["n"], [["1"]]);
  assert.deepEqual(await user.server.sql("TABLE log"), [{ n: 1 }]);
});

story("the editor tells a driver how to connect", async (user) => {
  await user.goTo("SQL editor");
  await user.press("Connection details");
  const { host } = new URL(user.page.url());
  await user.within("dialog").sees(`jdbc:databricks://${host};ssl=0;httpPath=/sql/1.0/warehouses/default`);
});
