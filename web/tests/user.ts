// A person at a browser. Controls are found by their role and name, as a screen reader would find them.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import axe from "axe-core";
import type { BrowserContextOptions, Locator, Page } from "playwright-core";
import { launchChromium } from "./chromium.ts";
import { Server, TOKEN } from "./server.ts";

// Only a guard against a hang; no test's result depends on speed.
const PATIENCE_MS = 1000 * Number(process.env.ROWCALL_TEST_PATIENCE ?? 300);

const browser = await launchChromium();
after(() => browser.close());

/** Reads again and again until the value is the expected one. */
export async function eventually<Value>(read: () => Promise<Value> | Value, expected: Value) {
  const deadline = Date.now() + PATIENCE_MS;
  let found = await read();
  for (; !isDeepStrictEqual(found, expected) && Date.now() < deadline; found = await read()) await pause(50);
  assert.deepEqual(found, expected);
}

/** The page, or one part of it. */
export class View {
  readonly root: Locator;

  constructor(root: Locator) {
    this.root = root;
  }

  find(role: Parameters<Locator["getByRole"]>[0], name?: string | RegExp): Locator {
    return this.root.getByRole(role, { name, exact: true });
  }

  within(...what: Parameters<View["find"]>): View {
    return new View(this.find(...what));
  }

  field(label: string): Locator {
    return this.find("textbox", label)
      .or(this.find("combobox", label))
      .or(this.find("spinbutton", label))
      .or(this.find("searchbox", label));
  }

  async press(name: string | RegExp) {
    await this.find("button", name).click();
  }

  async follow(name: string | RegExp) {
    await this.find("link", name).click();
  }

  async type(label: string, text: string) {
    const field = this.field(label);
    await field.click();
    await field.press("Control+a");
    await field.page().keyboard.insertText(text);
  }

  /** Waits until a code editor holds this text. */
  async seesCode(label: string, text: string) {
    await eventually(async () => (await this.field(label).locator(".cm-line").allTextContents()).join("\n"), text);
  }

  async choose(label: string, option: string) {
    await this.field(label).selectOption({ label: option });
  }

  async sees(text: string | RegExp) {
    await this.root.getByText(text).filter({ visible: true }).first().waitFor();
  }

  /** Waits until the table's body holds these rows, in the columns that have the given headings. */
  async seesRows(headings: string[], rows: string[][]) {
    const read = () =>
      this.root.locator("table").evaluateAll(([table], wanted) => {
        const names = [...(table?.querySelectorAll("thead th") ?? [])].map((cell) => cell.firstChild?.textContent);
        return [...(table?.querySelectorAll("tbody tr:not([aria-hidden])") ?? [])].map((row) =>
          wanted.map((name) => row.children[names.indexOf(name)]?.textContent),
        );
      }, headings);
    await eventually(read, rows);
  }
}

export class User extends View {
  readonly page: Page;
  readonly server: Server;
  /** The questions that the page has asked, and the answer that it gets. */
  readonly asked: string[] = [];
  agrees = true;
  /** Script errors, breaches of the content security policy, and requests to anywhere but the server. */
  readonly faults: string[];

  constructor(page: Page, server: Server, faults: string[] = []) {
    super(page.locator("body"));
    this.faults = faults;
    this.page = page;
    this.server = server;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("dialog", (dialog) => {
      this.asked.push(dialog.message());
      void (this.agrees ? dialog.accept() : dialog.dismiss());
    });
    page.on("pageerror", (error) => this.faults.push(error.stack ?? error.message));
    page.on("console", (message) => {
      const isRefusal = message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !isRefusal) this.faults.push(message.text());
    });
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== server.url) this.faults.push(`a request to ${request.url()}`);
    });
  }

  async open(path: string) {
    await this.page.goto(this.server.url + path);
  }

  /** The same person in a second tab of the browser. */
  async openTab(path: string): Promise<User> {
    const tab = new User(await this.page.context().newPage(), this.server, this.faults);
    await tab.open(path);
    return tab;
  }

  async signIn(token = TOKEN) {
    await this.root.locator("input[type=password]").fill(token);
    await this.page.keyboard.press("Enter");
    await this.root.locator(".sidebar").waitFor();
  }

  async goTo(section: string) {
    await this.within("navigation", "Sections").follow(section);
  }

  /** Waits for the state beside the page's title. */
  async seesRunState(state: string) {
    await eventually(() => this.root.locator(".page-header [role=status]").allTextContents(), [state]);
  }

  async download(control: Locator): Promise<string> {
    const [file] = await Promise.all([this.page.waitForEvent("download"), control.click()]);
    return readFile(await file.path(), "utf8");
  }

  async checkAccessibility() {
    if (!(await this.page.evaluate(() => "axe" in window))) await this.page.evaluate(axe.source);
    const { violations } = await this.page.evaluate(() =>
      (Reflect.get(window, "axe") as typeof axe).run({ preload: false, resultTypes: ["violations"] }),
    );
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary ?? ""}`));
    assert.deepEqual(serious, [], `at ${this.page.url()}:\n${serious.join("\n")}`);
  }
}

/** A test that begins signed in to an empty home, and fails on any of the page's faults. */
export function story(name: string, steps: (user: User) => Promise<void>, options: BrowserContextOptions = {}) {
  test(name, async (context) => {
    const server = new Server();
    const viewport = { width: 1360, height: 900 };
    const window = await browser.newContext({ locale: "en-GB", viewport, reducedMotion: "reduce", ...options });
    context.after(async () => {
      await window.close();
      await server.close();
    });
    await server.start();
    const user = new User(await window.newPage(), server);
    try {
      await user.open("/");
      await user.signIn();
      await steps(user);
    } catch (error) {
      console.error([`At ${user.page.url()}:`, ...user.faults, await user.root.ariaSnapshot()].join("\n"));
      throw error;
    }
    assert.deepEqual(user.faults, []);
  });
}
