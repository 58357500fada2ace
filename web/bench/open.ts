// The browser's part of bench/web.py. Arguments: the server's address, a token, and the ids of runs that have a loop.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { launchChromium } from "../tests/chromium.ts";

const [baseURL, token = "", ...runIds] = process.argv.slice(2);
const ROUNDS = 9;
const browser = await launchChromium();

async function inNewWindow<Answer>(path: string, ready: string, work: (page: Page) => Promise<Answer>) {
  const window = await browser.newContext({ baseURL, viewport: { width: 1360, height: 900 } });
  await window.request.post("/api/rowcall/1/session", { headers: { Authorization: `Bearer ${token}` } });
  const page = await window.newPage();
  // By the page's own clock, so that the driver's polling adds nothing.
  await page.addInitScript((selector) => {
    new MutationObserver((_changes, observer) => {
      if (!document.querySelector(selector)) return;
      observer.disconnect();
      requestAnimationFrame(() => performance.mark("shown"));
    }).observe(document, { childList: true, subtree: true });
  }, ready);
  await page.goto(path);
  await page.waitForFunction(() => performance.getEntriesByName("shown").length > 0);
  const answer = await work(page);
  await window.close();
  return answer;
}

function shownMs(page: Page) {
  return page.evaluate(() => performance.getEntriesByName("shown")[0]?.startTime);
}

function scriptBytes(page: Page) {
  return page.evaluate(() =>
    (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
      .filter((entry) => entry.name.endsWith(".js"))
      .reduce((sum, entry) => sum + entry.encodedBodySize, 0),
  );
}

/** Scrolls to the last row in steps, waiting at each for the rows to arrive. */
async function mostRows(page: Page) {
  const scroller = page.locator(".iterations");
  const last = Number(await scroller.locator("table").getAttribute("aria-rowcount")) - 2;
  let most = 0;
  for (let step = 0; step <= 20; step++) {
    await scroller.evaluate((box, share) => box.scrollTo(0, share * (box.scrollHeight - box.clientHeight)), step / 20);
    await scroller.getByLabel(`Iteration ${Math.round((last * step) / 20)}`, { exact: true }).waitFor();
    most = Math.max(most, await scroller.locator("tbody tr").count());
  }
  return most;
}

const onRun = <Answer>(id: string, work: (page: Page) => Promise<Answer>) => inNewWindow(`/runs/${id}`, ".opens", work);
assert.ok(runIds.length > 0);
const runs = [];
for (const id of runIds) {
  const [most_rows, script_bytes] = await onRun(id, async (page) => [await mostRows(page), await scriptBytes(page)]);
  runs.push({ id, most_rows, script_bytes, open_ms: [] as unknown[] });
}
// In turn, so that a busy moment hits them alike.
for (let round = 0; round < ROUNDS; round++) for (const run of runs) run.open_ms.push(await onRun(run.id, shownMs));
console.log(JSON.stringify({ home_script_bytes: await inNewWindow("/", ".tile", scriptBytes), runs }));
await browser.close();
