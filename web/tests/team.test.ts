// An administrator sets up a team by clicks and typing alone. Each of the others then signs in at the same browser.
import assert from "node:assert/strict";
import { lookupAndLoop, sqlTask, TOKEN } from "./server.ts";
import { eventually, story, type User, type View } from "./user.ts";

async function create(user: User, button: string, name: string) {
  await user.press(button);
  const dialog = user.within("dialog", button);
  await dialog.type("Name", name);
  await dialog.press("Create");
  await dialog.root.waitFor({ state: "detached" });
}

async function close(dialog: View) {
  await dialog.press("Close");
  await dialog.root.waitFor({ state: "detached" });
}

/** Gives the token. */
async function makeToken(user: User, place: View, comment: string): Promise<string> {
  await place.press("New token");
  const dialog = user.within("dialog", "New token");
  await dialog.type("Comment", comment);
  await dialog.press("Create");
  const token = await dialog.field("Token").inputValue();
  await close(dialog);
  return token;
}

/** Gives the new user's token. */
async function addUser(user: User, name: string): Promise<string> {
  await user.goTo("Team");
  await create(user, "New user", name);
  return makeToken(user, user.within("row", new RegExp(`^${name} `)), "First sign-in");
}

async function become(user: User, token: string) {
  await user.open("/");
  await user.press("Sign out");
  await user.signIn(token);
}

async function permit(user: User, name: string, level: string) {
  await user.press("Permissions");
  const dialog = user.within("dialog", /^Permissions of/);
  await dialog.choose("Who", name);
  await dialog.choose("Permission", level);
  await dialog.press("Add");
  await eventually(() => dialog.field(`Permission of ${name}`).locator("option:checked").textContent(), level);
  await user.checkAccessibility();
  await close(dialog);
}

async function seesNoButtons(view: View, ...names: (string | RegExp)[]) {
  for (const name of names) assert.equal(await view.find("button", name).count(), 0, String(name));
}

story("an analyst adds a row and watches the job, and can neither edit it nor read another schema", async (user) => {
  const { server } = user;
  await server.sql(`CREATE SCHEMA config; CREATE SCHEMA payroll;
    CREATE TABLE config.markets AS SELECT 'JP' AS market; CREATE TABLE payroll.salaries AS SELECT 1 AS amount`);
  const report = sqlTask("report", "SELECT :market AS market", { market: "{{input.market}}" });
  const tasks = lookupAndLoop("SELECT market FROM workspace.config.markets ORDER BY market", report);
  const job = `/jobs/${await server.createJob({ name: "Markets", tasks })}`;
  await server.createJob({ name: "Payroll", tasks: [sqlTask("only", "TABLE workspace.payroll.salaries")] });
  const { user_name: owner } = await server.call<{ user_name: string }>("/api/rowcall/1/session");

  const engineer = await addUser(user, "engineer");
  const analyst = await addUser(user, "analyst");
  await user.goTo("Control tables");
  await user.follow("markets");
  await user.press("Grants");
  const grants = user.within("dialog", "Grants on workspace.config.markets");
  await grants.choose("Who", "analyst");
  await grants.find("checkbox", "MODIFY").check();
  await grants.press("Grant");
  await grants.find("row", /^analyst SELECT This table/).waitFor();
  await grants.find("row", /^analyst MODIFY This table/).waitFor();
  await user.checkAccessibility();
  await close(grants);
  await user.open(job);
  await permit(user, "engineer", "Can manage");
  await permit(user, "analyst", "Can manage runs");

  await become(user, analyst);
  await user.within("navigation", "Sections").sees("analyst");
  await user.find("link", "Markets").waitFor();
  assert.equal(await user.find("link", "Payroll").count(), 0);
  await user.goTo("Control tables");
  await user.seesRows(["Name"], [["markets"]]);
  await user.follow("markets");
  await user.press("Add row");
  await user.type("market", "NL");
  await user.press("Save");
  await user.find("button", "Save").waitFor({ state: "detached" });
  await user.find("cell", "NL").waitFor();

  await user.open(job);
  await user.sees(`Runs as ${owner}`);
  assert.ok(await user.field("Task name").isDisabled());
  await seesNoButtons(user, "Save", "Save task", "Add task", "Remove task", "Add", "Delete the job", "Permissions");
  await user.checkAccessibility();
  await user.press("Run now");
  await user.seesRunState("Succeeded");
  await user.within("group", "Iterations").seesRows(["market"], [["JP"], ["NL"]]);
  const run = new URL(user.page.url()).pathname;
  await user.follow("Iteration 1");
  await user.find("button", "Rerun this iteration").waitFor();
  await seesNoButtons(user, /^Undo/);

  await user.open("/tables/workspace.payroll.salaries");
  await user.within("alert").sees("there is no table");
  await user.goTo("SQL editor");
  await user.type("SQL", "TABLE workspace.payroll.salaries");
  await user.press("Run");
  await user.sees("USE SCHEMA");

  await become(user, engineer);
  await user.open(job);
  await user.find("button", "Save task").waitFor();
  await permit(user, "analyst", "Can view");
  await user.follow("Parameters and schedule");
  await eventually(() => user.field("Run as").locator("option").allTextContents(), ["The job's owner", "engineer"]);

  await become(user, analyst);
  await user.find("link", "Markets").waitFor();
  await seesNoButtons(user, "Run now");
  await user.follow("Markets");
  await user.sees(`Runs as ${owner}`);
  await seesNoButtons(user, "Run now", "Save");
  await user.open(`${run}/loop/1`);
  await user.within("dialog", "Iteration 1").seesRows(["market"], [["NL"]]);
  await seesNoButtons(user, /^Rerun/);

  await become(user, TOKEN);
  await user.open(job);
  await user.press("Permissions");
  await user.press("Remove analyst");
  await user.find("button", "Remove analyst").waitFor({ state: "detached" });
  await user.open("/tables/workspace.config.markets");
  await user.press("Grants");
  await grants.within("row", /^analyst MODIFY/).press("Revoke");
  await grants.find("row", /^analyst MODIFY/).waitFor({ state: "detached" });
  await user.open("/team");
  await user.follow("Audit log");
  await user.type("Search rows", "analyst");
  await user.find("cell", "analyst").first().waitFor();

  await become(user, analyst);
  await user.sees("someone gives you permission");
  await seesNoButtons(user, "Load the two examples");
  await user.open(job);
  await user.within("alert").sees("You do not have access");
  await user.open("/tables/workspace.config.markets");
  await user.sees("This table is read-only");
});

story("a group's members get its folder and query, and a member sees only their own tokens", async (user) => {
  const { server } = user;
  await server.saveNotebook("/Workspace/reports/weekly", "print('to be read')");
  const query = { display_name: "answer", query_text: "SELECT 42" };
  const { id } = await server.call<{ id: string }>("/api/2.0/sql/queries", { query });
  const analyst = await addUser(user, "analyst");
  await user.follow("Groups");
  await create(user, "New group", "readers");
  await user.within("row", /^readers /).press("Edit members");
  const members = user.within("dialog", "Members of readers");
  await members.choose("New member", "analyst");
  await members.press("Add");
  await members.seesRows(["Name"], [["analyst"]]);
  await close(members);
  await seesNoButtons(user, "Delete admins", "Delete users");
  await user.open("/workspace?path=/Workspace/reports");
  await permit(user, "readers", "Can view");
  await user.open(`/sql/${id}`);
  await permit(user, "readers", "Can run");

  await become(user, analyst);
  await user.open("/notebook?path=/Workspace/reports/weekly");
  await user.sees("to be read");
  await user.goTo("SQL editor");
  await user.find("link", "answer").waitFor();
  await user.goTo("Team");
  await user.seesRows(["Comment"], [["First sign-in"]]);
  assert.equal(await user.find("link", /^(Users|Audit log)$/).count(), 0);
  const second = await makeToken(user, user, "Laptop");
  await user.within("row", /Laptop/).press("Revoke");
  await user.seesRows(["Comment"], [["First sign-in"]]);
  await user.press("Sign out");
  await user.root.locator("input[type=password]").fill(second);
  await user.press("Sign in");
  await user.sees("That token is wrong");
});

story(
  "a service principal is made an administrator, deactivated and deleted, and its name stays text",
  async (user) => {
    const name = "<b>deploy</b>";
    const headings = ["Name", "Role", "State"];
    await user.goTo("Team");
    await user.follow("Service principals");
    await create(user, "New service principal", name);
    await user.seesRows(headings, [[name, "Member", "Active"]]);
    await user.press("Make administrator");
    await user.seesRows(headings, [[name, "Administrator", "Active"]]);
    await user.press("Remove from admins");
    await user.seesRows(headings, [[name, "Member", "Active"]]);
    await makeToken(user, user, "Pipeline");
    await user.press("Deactivate");
    await user.seesRows(headings, [[name, "Member", "Deactivated"]]);
    await user.follow("Tokens");
    await user.within("row", /Pipeline/).sees(name);
    await user.follow("Service principals");
    await user.press(`Delete ${name}`);
    await user.sees("None yet");
  },
);
