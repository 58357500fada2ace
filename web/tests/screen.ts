import type { Locator } from "playwright-core";
import { eventually } from "./user.ts";

/** Waits until its middle is in the window, with nothing over it. */
export async function seesOnScreen(what: Locator) {
  const isOnTop = (element: Element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  await eventually(() => what.evaluate(isOnTop), true);
}
