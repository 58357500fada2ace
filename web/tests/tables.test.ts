// The grid of a control table, and the catalog.
import assert from "node:assert/strict";
import { eventually, story } from "./user.ts";

story("the grid adds no blank row, and changes one of two equal rows", async (user) => {
  const { server } = user;
  await server.sql("CREATE TABLE m AS SELECT * FROM VALUES ('JP', 1), ('JP', 1), ('JP', 1) t(market, n)");
  const stored = async () => (await server.sql("SELECT n FROM m ORDER BY n")).map(({ n }) => n);
  await user.open("/tables/workspace.default.m");
  await user.press("Add row");
  await user.press("Save");
  await user.within("alert").sees("A row needs a value");
  await user.press("Cancel");

  await user.within("row", /Duplicate 3 of 3/).press("Delete row");
  await user.within("row", /Duplicate 2 of 2/).press("Edit row");
  assert.match(user.asked.join(), /^Delete one of these equal rows/);
  await user.type("n", "2");
  await user.press("Save");
  await eventually(stored, [1, 2]);
  await eventually(() => user.root.getByText("Duplicate").count(), 0);
});

story("a search ignores the spaces around it, which stay in the box", async (user) => {
  await user.server.sql("CREATE TABLE cities AS SELECT * FROM VALUES ('New York'), ('Newark'), ('Oslo') t(city)");
  await user.server.sql("CREATE TABLE other (n INT)");
  await user.open("/tables");
  await user.type("Search tables", " cities ");
  await user.seesRows(["Name"], [["cities"]]);
  await user.follow("cities");
  await user.type("Search rows", " new ");
  await user.seesRows(["city"], [["New York"], ["Newark"]]);
  await user.page.keyboard.type("y");
  await user.seesRows(["city"], [["New York"]]);
});

story("the catalog shows a table's columns, sample, history and grants", async (user) => {
  const table = "`my-shop`.`order`";
  await user.server.command("users", "create", "analyst");
  await user.server.sql(`CREATE SCHEMA \`my-shop\`; CREATE TABLE ${table} (id INT NOT NULL, note STRING);
    INSERT INTO ${table} VALUES (7, 'first'); GRANT SELECT ON TABLE ${table} TO analyst`);
  await user.goTo("Catalog");
  await user.type("Search tables and columns", "base_price");
  await user.find("link", "samples.wanderbricks.properties").waitFor();
  await user.goTo("Catalog");
  for (const name of ["workspace", "my-shop", "order"]) await user.follow(name);
  await user.seesRows(
    ["Name", "Type", "Allows NULL"],
    [
      ["id", "int", "No"],
      ["note", "string", "Yes"],
    ],
  );
  await user.checkAccessibility();
  await user.follow("Sample");
  await user.seesRows(["id", "note"], [["7", "first"]]);
  await user.follow("History");
  await user.seesRows(
    ["version", "operation"],
    [
      ["1", "WRITE"],
      ["0", "CREATE TABLE"],
    ],
  );
  await user.follow("Grants");
  await user.find("row", /^analyst SELECT This table/).waitFor();
  await user.checkAccessibility();
});

story("the catalog's address can be opened directly", async (user) => {
  await user.open("/catalog?catalog=samples&schema=wanderbricks&table=properties");
  await user.find("rowheader", "base_price").waitFor();
});
