import assert from "node:assert/strict";
import { story } from "./user.ts";

story(
  "on a phone no page scrolls sideways, and a row's buttons are in view",
  async (user) => {
    const { server, page } = user;
    await server.call("/api/rowcall/1/examples", {});
    await server.saveNotebook("/Workspace/n", `%md\n# ${"long".repeat(30)}`, `print('${"long".repeat(30)}')`);
    for (const [path, ready] of [
      ["/sql", ".twisty"],
      ["/notebook?path=/Workspace/n", ".markdown h1"],
      ["/workspace", "table"],
      ["/team", "table"],
      ["/tables/workspace.config.markets", ".switch"],
    ] as const) {
      await user.open(path);
      await user.root.locator(ready).first().waitFor();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, path);
    }
    const button = await user.find("button", "行を削除").first().boundingBox();
    assert.ok(button && button.x + button.width <= 390);
    await user.checkAccessibility();
  },
  { locale: "ja-JP", colorScheme: "dark", viewport: { width: 390, height: 800 } },
);
