import assert from "node:assert/strict";
import { seesOnScreen } from "./screen.ts";
import { sqlTask } from "./server.ts";
import { eventually, story, type User } from "./user.ts";

/** For each task's number, those of the tasks that it depends on. */
const shapes: Record<string, (at: number) => number[]> = {
  chain: (at) => [at - 1, at % 7 === 6 ? at - 5 : -1],
  fan: (at) => (at === 29 ? Array.from({ length: 29 }, (_, other) => other) : [at === 0 ? -1 : 0]),
  layers: (at) => [at - 5, at % 3 === 0 ? at - 7 : -1, at % 4 === 0 ? at - 16 : -1],
};

/** The edges of which some point lies inside a task's box. */
function hiddenEdges(user: User): Promise<string[]> {
  return user.find("region", "Task graph").evaluate((graph) => {
    const boxes = [...graph.querySelectorAll(".task-box")].map((box) => box.getBoundingClientRect());
    const isHidden = (path: SVGPathElement) =>
      Array.from({ length: 200 }, (_, step) => path.getPointAtLength((path.getTotalLength() * step) / 200))
        .map(({ x, y }) => new DOMPoint(x, y).matrixTransform(path.getScreenCTM() ?? undefined))
        .some(({ x, y }) =>
          boxes.some((box) => x > box.left + 1 && x < box.right - 1 && y > box.top + 1 && y < box.bottom - 1),
        );
    return [...graph.querySelectorAll<SVGPathElement>(".react-flow__edge-path")]
      .filter(isHidden)
      .map((path) => path.parentElement?.ariaLabel ?? "");
  });
}

for (const width of [1360, 390]) {
  story(
    `thirty tasks can be read in a window of ${width} px, and no edge passes behind one`,
    async (user) => {
      for (const [name, parentsOf] of Object.entries(shapes)) {
        const key = (at: number) => `${at % 2 ? "load" : "clean_orders"}_${at}`;
        const tasks = Array.from({ length: 30 }, (_, at) => ({
          ...sqlTask(key(at), "SELECT 1"),
          depends_on: parentsOf(at).flatMap((parent) => (parent < 0 ? [] : { task_key: key(parent) })),
        }));
        await user.open(`/jobs/${await user.server.createJob({ name, tasks })}/tasks?task=29`);
        const edges = tasks.flatMap((task) => task.depends_on).length;
        await eventually(() => user.root.locator(".react-flow__edge-path").count(), edges);
        assert.deepEqual(await hiddenEdges(user), []);

        const last = user.find("button", /^load_29/);
        await user.find("region", "Task graph").scrollIntoViewIfNeeded();
        await seesOnScreen(last);
        const fontSize = await last.evaluate(
          (box: HTMLElement) =>
            (parseFloat(getComputedStyle(box).fontSize) * box.getBoundingClientRect().height) / box.offsetHeight,
        );
        assert.ok(fontSize >= 11, `${name}: ${fontSize} px`);
        await user.find("button", /^load_1 /).focus();
        await user.page.keyboard.press("Shift+Tab");
        await seesOnScreen(user.find("button", /^clean_orders_0 /));
      }
      await user.checkAccessibility();
    },
    { viewport: { width, height: 900 } },
  );
}

story("a draft's cycle is drawn, with its problem", async (user) => {
  const tasks = [sqlTask("a", "SELECT 1"), { ...sqlTask("b", "SELECT 1"), depends_on: [{ task_key: "a" }] }];
  await user.open(`/jobs/${await user.server.createJob({ name: "Cycle", tasks })}`);
  await user.find("checkbox", "b").check();
  await user.find("button", /1 problem$/).waitFor();
  await eventually(() => user.root.locator(".react-flow__edge-path").count(), 2);
  assert.deepEqual(await hiddenEdges(user), []);
});
