// Renaming and moving notebooks, folders and queries.
import assert from "node:assert/strict";
import { eventually, story, type User } from "./user.ts";

async function move(user: User, button: string, name: string, folder: string) {
  await user.press(button);
  const dialog = user.within("dialog", "Rename or move");
  await dialog.type("Name", name);
  await dialog.type("Folder", folder);
  await dialog.press("Apply");
}

story("a notebook and its folder are moved with their unsaved edits, and replace nothing", async (user) => {
  const { server } = user;
  await server.saveNotebook("/Workspace/a/n", "saved = 1");
  await server.saveNotebook("/Workspace/a/taken", "other = 1");
  await user.open("/notebook?path=/a/n");
  await user.type("Cell 1", "unsaved = 1");
  await move(user, "Rename or move", "taken", "/Workspace/a");
  await user.within("dialog").within("alert").sees("taken");
  await user.press("Close");
  await move(user, "Rename or move", "売上", "/Workspace/a");
  await user.find("heading", "売上").waitFor();
  await user.seesCode("Cell 1", "unsaved = 1");

  await user.follow("Workspace");
  await move(user, "Rename or move a", "b", "/Workspace/Shared");
  for (const name of ["Shared", "b", "売上"]) await user.follow(name);
  await user.seesCode("Cell 1", "unsaved = 1");
  assert.deepEqual(await server.cellsOf("/Shared/b/売上"), ["saved = 1"]);
  assert.deepEqual(await server.cellsOf("/Shared/b/taken"), ["other = 1"]);
});

story("a query is renamed and put into a folder, and its unsaved text stays", async (user) => {
  const id = await user.server.saveQuery("old", "SELECT 1");
  await user.open(`/sql/${id}`);
  await user.type("SQL", "SELECT 2");
  await move(user, "Rename or move", "new", "Reports");
  await user.within("list", "/Workspace/Reports").find("link", "new").waitFor();
  await user.press("Save");
  const stored = async () => {
    const query = await user.server.call<Record<string, string>>(`/api/2.0/sql/queries/${id}`);
    return [query.display_name, query.parent_path, query.query_text];
  };
  await eventually(stored, ["new", "/Workspace/Reports", "SELECT 2"]);
});
