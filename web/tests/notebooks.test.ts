// Editing a notebook, and running the whole of it.
import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { eventually, story, type User } from "./user.ts";

const PATH = "/Workspace/n";

async function openNotebook(user: User, ...cells: string[]) {
  await user.server.saveNotebook(PATH, ...cells);
  await user.open(`/notebook?path=${PATH}`);
  await user.find("region", "Cell 1").waitFor();
}

async function seesCells(user: User, ...texts: string[]) {
  await eventually(() => user.root.locator(".cm-content").allTextContents(), texts);
}

async function countRuns({ server }: User): Promise<number> {
  return (await server.call<{ runs: unknown[] }>("/api/rowcall/1/runs")).runs.length;
}

story("Ctrl+Z takes back a deletion or a move, and never changes another cell's code", async (user) => {
  const undo = () => user.page.keyboard.press("Control+z");
  await openNotebook(user, "one", "two", "three");
  await user.within("region", "Cell 1").press("Delete the cell");
  await user.field("Cell 1").click();
  await undo();
  await seesCells(user, "one", "two", "three");
  await undo();
  await seesCells(user, "one", "two", "three");

  await user.type("Cell 1", "uno");
  await user.within("region", "Cell 1").press("Move down");
  await user.within("region", "Cell 3").press("Delete the cell");
  await seesCells(user, "two", "uno");
  await undo();
  await seesCells(user, "two", "uno", "three");
  await undo();
  await seesCells(user, "uno", "two", "three");
  await user.field("Cell 1").press("Control+z");
  await seesCells(user, "one", "two", "three");

  await user.within("region", "Cell 2").press("Delete the cell");
  await user.press("Save");
  await user.find("button", "Discard").waitFor({ state: "detached" });
  await user.press("Undo");
  await seesCells(user, "one", "two", "three");
  await user.within("region", "Cell 1").press("Move down");
  await user.type("Cell 1", "dos");
  await undo();
  await seesCells(user, "two", "one", "three");
});

story("Run all runs the version on screen, and once for a double click", async (user) => {
  await openNotebook(user, "print('first' * 2)");
  await user.server.saveNotebook(PATH, "print('second' * 2)");
  await user.press("Run all");
  await user.within("alert").sees("changed elsewhere, so nothing ran");
  await seesCells(user, "print('second' * 2)");
  assert.equal(await countRuns(user), 0);

  await user.find("button", "Run all").dblclick({ delay: 100 });
  await user.sees("secondsecond");
  await user.sees("Succeeded");
  assert.equal(await countRuns(user), 1);
});

story("Run all shows output as it comes, and then the error's line in its cell", async (user) => {
  const gate = join(user.server.folder, "gate");
  await openNotebook(
    user,
    "%md\n# Title",
    `import os, time\nprint('so' + ' far')\nwhile not os.path.exists('${gate}'): time.sleep(0.05)`,
    "a = 1\n".repeat(60),
    "b = 2\nc = b / 0\nd = 4",
  );
  await user.press("Run all");
  await user.within("region", "Cell 2").sees("so far");
  await writeFile(gate, "");
  await user.within("region", "Cell 4").sees("Error in cell 4, line 2");
  const mark = user.root.locator(".cm-lintRange-error");
  await eventually(async () => (await mark.allTextContents()).join(""), "c = b / 0");
  const isInView = (element: Element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
  };
  await eventually(() => mark.first().evaluate(isInView), true);
});

story("a widget shows its default, which a blank input leaves in force", async (user) => {
  await openNotebook(user, "dbutils.widgets.text('market', 'NL')\nprint('in', dbutils.widgets.get('market'))");
  assert.equal(await user.field("market").getAttribute("placeholder"), "Default: NL");
  await user.field("market").fill("JP");
  await user.field("market").fill("");
  await user.press("Run all");
  await user.sees("in NL");
});

story("Markdown is rendered, with its HTML as text and nothing loaded from elsewhere", async (user) => {
  const text = `%md
# Sales &copy; **2026**
<img src=x onerror=alert(1)>

![a logo](http://127.0.0.1:1/logo.png) [a script](javascript:alert(1))

| market | n |
|---|---|
| NL | 1 |`;
  await openNotebook(user, text);
  const cell = user.within("region", "Cell 1");
  await cell.find("heading", "Sales © 2026").waitFor();
  await cell.seesRows(["market", "n"], [["NL", "1"]]);
  await cell.sees("<img src=x onerror=alert(1)>");
  assert.equal(await cell.root.locator(".markdown img").count(), 0);
  assert.deepEqual(await cell.find("link").allTextContents(), ["a logo"]);
  await user.checkAccessibility();

  await cell.press("Edit the text");
  await cell.type("Cell 1", "%md\n## Costs");
  await user.page.keyboard.press("Shift+Enter");
  await cell.find("heading", "Costs").waitFor();
  await cell.field("Cell 1").waitFor({ state: "detached" });
});
