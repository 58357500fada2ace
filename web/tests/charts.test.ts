import assert from "node:assert/strict";
import { eventually, story } from "./user.ts";

const QUERY = `SELECT * FROM VALUES (DATE'2026-01-05', 10), (DATE'2026-01-01', 0), (DATE'2026-01-02', 40),
  (DATE'2026-01-03', NULL) t(day, sold)`;

story("a line puts dates in order and at their distances, and leaves a gap for NULL", async (user) => {
  await user.goTo("SQL editor");
  await user.type("SQL", QUERY);
  await user.press("Run");
  await user.press("Chart");
  await user.press("Line");
  const line = user.find("img", "A line of sold by day");
  assert.equal(await line.locator(".course").getAttribute("d"), "M0 100L25 0M100 75");
  assert.deepEqual(await line.locator(".ticks > *").allTextContents(), ["40", "30", "20", "10", "0"]);
  await user.checkAccessibility();
});

story("a table in a notebook's output is drawn, there and on the run's page", async (user) => {
  await user.server.saveNotebook("/Workspace/n", `%sql\n${QUERY}`);
  await user.open("/notebook?path=/Workspace/n");
  await user.press("Run all");
  await user.sees("Succeeded");
  await user.press("Chart");
  await eventually(() => user.find("list", "Chart").locator(".number").allTextContents(), ["10", "0", "40", "NULL"]);
  await user.follow(/^Run \d/);
  await user.press("Chart");
  await user.press("Line");
  await user.find("img", "A line of sold by day").waitFor();
});
