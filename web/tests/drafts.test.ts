// Unsaved edits: whose they are, and what happens when two of them meet.
import assert from "node:assert/strict";
import { sqlTask, TOKEN } from "./server.ts";
import { eventually, story, type User } from "./user.ts";

const PATH = "/Workspace/team/n";
const NOTEBOOK = `/notebook?path=${PATH}`;

async function save(user: User) {
  await user.press("Save");
  await user.find("button", "Discard").waitFor({ state: "detached" });
}

async function become(user: User, token: string) {
  await user.press("Sign out");
  await user.signIn(token);
}

async function tokenFor({ server }: User, ...options: string[]): Promise<string> {
  return (await server.command<{ token: string }>("tokens", "create", `for${options.join("")}`, ...options)).token;
}

async function seesNothingEditable(user: User, editor: string, text: string) {
  await user.field(editor).pressSequentially("x");
  await user.seesCode(editor, text);
  assert.equal(await user.root.locator("main :is(input, textarea, select):enabled").count(), 0);
  assert.equal(await user.find("button", /^(Save|Discard|Delete|Add|Move|Rename|Permissions)/).count(), 0);
}

story("a tab cannot undo what another has saved without seeing both versions", async (user) => {
  const { server } = user;
  await server.saveNotebook(PATH, "a = 0");
  await user.open(NOTEBOOK);
  await user.type("Cell 1", "a = 1");
  const tab = await user.openTab(NOTEBOOK);
  await tab.seesCode("Cell 1", "a = 1");
  await tab.type("Cell 1", "a = 2");

  await user.sees("Also edited in another tab");
  await user.press("Compare");
  await user.within("region", "Your version").sees("a = 1");
  await user.within("region", "The other tab's version").sees("a = 2");
  await user.checkAccessibility();
  await user.press("Close");
  await save(user);

  await tab.press("Save");
  const dialog = tab.within("dialog", "Changed elsewhere");
  await eventually(() => dialog.root.locator("mark").allTextContents(), ["a = 2\n", "a = 1\n"]);
  assert.deepEqual(await server.cellsOf(PATH), ["a = 1"]);
  await dialog.press("Discard mine and take the other");
  await tab.seesCode("Cell 1", "a = 1");
  await tab.page.reload();
  await tab.seesCode("Cell 1", "a = 1");
  assert.equal(await tab.find("button", "Discard").count(), 0);
});

story("each tab keeps its own draft of a job through a reload, and a closed tab's is found again", async (user) => {
  const job = `/jobs/${await user.server.createJob({ name: "Job", tasks: [sqlTask("only", "SELECT 1")] })}`;
  await user.open(job);
  const tab = await user.openTab(job);
  await tab.field("Job name").waitFor();
  await user.type("Job name", "First");
  await tab.type("Job name", "Second");
  for (const [each, name] of [[user, "First"] as const, [tab, "Second"] as const]) {
    await each.page.reload();
    await eventually(() => each.field("Job name").inputValue(), name);
  }
  await tab.page.close();
  await user.press("Compare");
  await user.press("Discard mine and take the other");
  await eventually(() => user.field("Job name").inputValue(), "Second");
  await save(user);
  assert.deepEqual(await user.page.evaluate(() => Object.keys(localStorage)), []);
});

story("a query that was deleted elsewhere is saved as a new one", async (user) => {
  const id = await user.server.saveQuery("report", "SELECT 1");
  await user.open(`/sql/${id}`);
  await user.type("SQL", "SELECT 2");
  const deletion = { method: "DELETE", headers: { Authorization: `Bearer ${TOKEN}` } };
  assert.ok((await fetch(`${user.server.url}/api/2.0/sql/queries/${id}`, deletion)).ok);
  await user.press("Save");
  await user.within("alert").sees("This query was deleted");
  await user.sees("Unsaved changes");
  await user.press("Save as a new query");
  await user.find("button", "Save").waitFor();
  const { results } = await user.server.call<{ results: { query_text: string }[] }>("/api/2.0/sql/queries");
  assert.deepEqual(
    results.map(({ query_text }) => query_text),
    ["SELECT 2"],
  );
});

story("a notebook that was deleted elsewhere keeps its edits, and is saved again", async (user) => {
  await user.server.saveNotebook(PATH, "a = 0");
  await user.open(NOTEBOOK);
  await user.type("Cell 1", "a = 1");
  await user.server.call("/api/2.0/workspace/delete", { path: PATH });
  await user.press("Save");
  await user.within("alert").sees("deleted or moved elsewhere");
  await user.press("Save it here again");
  await user.find("button", "Save").waitFor();
  assert.deepEqual(await user.server.cellsOf(PATH), ["a = 1"]);
});

story("a draft is its owner's alone, and a viewer can edit nothing", async (user) => {
  const { server } = user;
  await server.saveNotebook(PATH, "a = 0");
  const id = await server.saveQuery("report", "SELECT 0");
  await server.command("users", "create", "viewer");
  await server.command("users", "create", "editor");
  const { object_id } = await server.call<{ object_id: number }>("/api/2.0/workspace/get-status?path=/team");
  for (const [object, view] of [
    [`directories/${object_id}`, "CAN_READ"],
    [`queries/${id}`, "CAN_VIEW"],
  ]) {
    const access_control_list = [
      { user_name: "viewer", permission_level: view },
      { user_name: "editor", permission_level: "CAN_EDIT" },
    ];
    const change = {
      method: "PATCH",
      headers: { Authorization: `Bearer ${TOKEN}` },
      body: JSON.stringify({ access_control_list }),
    };
    assert.ok((await fetch(`${server.url}/api/2.0/permissions/${object}`, change)).ok);
  }
  const pages = [[NOTEBOOK, "Cell 1", "a = 0"] as const, [`/sql/${id}`, "SQL", "SELECT 0"] as const];
  for (const [page, editor] of pages) {
    await user.open(page);
    await user.type(editor, "private");
  }

  for (const options of [["--read-only"], ["--user", "viewer"]]) {
    await become(user, await tokenFor(user, ...options));
    for (const [page, editor, text] of pages) {
      await user.open(page);
      await user.sees("You can view this, but not run or change it.");
      await seesNothingEditable(user, editor, text);
    }
  }
  await become(user, await tokenFor(user, "--user", "editor"));
  for (const [page, editor, text] of pages) {
    await user.open(page);
    await user.seesCode(editor, text);
    await user.find("button", "Save").waitFor();
  }

  // This tab is not loaded again, and still follows the change of user.
  await become(await user.openTab("/"), TOKEN);
  await user.seesCode("SQL", "private");
});
