// Running a notebook's cells one at a time.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { TOKEN } from "./server.ts";
import { eventually, story, type User } from "./user.ts";

async function openNotebook(user: User, ...cells: string[]) {
  await user.server.saveNotebook("/Workspace/n", ...cells);
  await user.open("/notebook?path=/Workspace/n");
  return (number: number) => user.within("region", `Cell ${number}`);
}

story("cells keep their variables, run unsaved and in order, and run a selection", async (user) => {
  const { keyboard } = user.page;
  const cell = await openNotebook(
    user,
    "n = 1",
    "%md\nText",
    "n += 1\nprint('n is', n)",
    "%sql\nSELECT 1 AS a;\nSELECT 2 AS b",
  );
  await user.type("Cell 1", "n = 40");
  await keyboard.press("Shift+Enter");
  await keyboard.press("Shift+Enter");
  await cell(3).sees("n is 41");
  await cell(3).sees("Succeeded");
  await cell(3).find("button", "Run the cell").dblclick({ delay: 100 });
  await cell(3).sees("n is 42");
  await cell(3).sees("Succeeded");
  assert.equal((await user.server.cellsOf("/Workspace/n"))[0], "n = 1");

  await user.field("Cell 3").press("Control+End");
  await keyboard.press("Shift+Home");
  await keyboard.press("Control+Enter");
  await cell(3).sees("Only the selection ran");
  await cell(3).sees("n is 42");

  await user.field("Cell 4").press("Control+Home");
  for (const key of ["ArrowDown", "Shift+End", "Control+Enter"]) await keyboard.press(key);
  await cell(4).seesRows(["a"], [["1"]]);

  await user.type("Cell 1", "\nn = 1\nn / 0");
  await keyboard.press("Control+Enter");
  await cell(1).sees("Error in cell 1, line 3");
  await cell(1).sees("ZeroDivisionError");
  await user.checkAccessibility();
});

story("a cell shows its output while it runs, and stopping it loses the variables", async (user) => {
  const cell = await openNotebook(
    user,
    "import time\nn = 1\nprint('so' + ' far')\nwhile True: time.sleep(1)",
    "print(n)",
  );
  await cell(1).press("Run the cell");
  await cell(1).sees("so far");
  await cell(2).press("Run the cell");
  await cell(2).sees("Queued");
  await user.press("Stop");
  await user.sees("its variables are gone");
  await cell(2).sees("Cancelled");
  await cell(2).press("Run the cell");
  await cell(2).sees("NameError");
  await user.type("Cell 2", "import os; os._exit(3)");
  await cell(2).press("Run the cell");
  await cell(2).sees("Python has ended, and its variables are gone");
});

story("a session that has ended says so, and leaving the page ends one", async (user) => {
  const cell = await openNotebook(user, "print(6 * 7)");
  const headers = { Authorization: `Bearer ${TOKEN}` };
  const runCell = async () => {
    const started = user.page.waitForRequest(/\/cell$/);
    await cell(1).press("Run the cell");
    await cell(1).sees("42");
    await cell(1).sees("Succeeded");
    return (await started).url();
  };
  await fetch((await runCell()).replace(/\/cell$/, ""), { method: "DELETE", headers });
  await cell(1).press("Run the cell");
  await user.sees("The session has ended on the server");
  const route = await runCell();
  await user.goTo("Home");
  await eventually(async () => (await fetch(route, { headers })).status, 404);
});

story("a %run cell saves the notebook first", async (user) => {
  await user.server.saveNotebook("/Workspace/shared", "rate = 21");
  const cell = await openNotebook(user, "pass", "print('rate', rate * 2)");
  await user.type("Cell 1", "%run ./shared");
  await cell(1).press("Run the cell");
  await cell(2).press("Run the cell");
  await cell(2).sees("rate 42");
  assert.equal((await user.server.cellsOf("/Workspace/n"))[0], "%run ./shared");
});

story(
  "a cell outlasts a lost answer, one that is edited while it waits does not run, and signing out ends both",
  async (user) => {
    const gate = `${user.server.folder}/gate`;
    const waiting = `import os, time\nprint('so' + ' far')\nwhile not os.path.exists('${gate}'): time.sleep(0.01)`;
    const cell = await openNotebook(user, waiting, "print('o' + 'ld')");
    await cell(1).press("Run the cell");
    await cell(1).sees("so far");
    await new Promise((resolve) => {
      void user.page.route(/\/cell\?/, (route) => route.abort().then(resolve), { times: 1 });
    });
    await cell(2).press("Run the cell");
    await cell(2).sees("Queued");
    await user.type("Cell 2", "print('new')");
    writeFileSync(gate, "");
    await cell(1).sees("Succeeded");
    await cell(2).sees("Cancelled");
    const ended = user.page.waitForResponse(/notebooks\/sessions\/\w+$/);
    await user.press("Sign out");
    assert.equal((await ended).status(), 200);
  },
);
