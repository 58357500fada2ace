import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { seesOnScreen } from "./screen.ts";
import { lookupAndLoop, sqlTask } from "./server.ts";
import { eventually, story, type User } from "./user.ts";

/** Every page, each with something in it that shows it has loaded. */
async function furnish({ server }: User): Promise<[path: string, ready: string][]> {
  await server.call("/api/rowcall/1/examples", {});
  await server.saveNotebook("/Workspace/n", "# Per row\nprint('n is', 1 / int(dbutils.widgets.get('n')))");
  const notebook_task = { notebook_path: "/Workspace/n", base_parameters: { n: "{{input.n}}" } };
  const tasks = lookupAndLoop("SELECT id AS n FROM range(3) ORDER BY id", { task_key: "work", notebook_task });
  const schedule = { quartz_cron_expression: "0 0 6 1 1 ? 2099", timezone_id: "UTC" };
  const jobId = await server.createJob({ name: "Job", tasks, schedule });
  const [job, run] = [`/jobs/${jobId}`, `/runs/${await server.run(jobId)}`];
  return [
    ["/", ".tile"],
    ["/runs", ".run-number"],
    [run, ".opens"],
    [`${run}/loop?view=timeline`, ".slices"],
    [`${run}/loop/0`, ".raised"],
    [`${run}/lookup`, ".result"],
    ["/runs/99", "[role=alert]"],
    [`${job}/tasks?task=0`, ".cm-gutters"],
    [`${job}/tasks?task=1`, ".pair"],
    [`${job}/settings`, "[list]"],
    [`${job}/preview`, ".result"],
    [`${job}/source`, ".job-source"],
    [`${job}/history`, ".tile"],
    ["/jobs/new", ".empty"],
    ["/sql", ".twisty"],
    ["/sql?sample=workspace.config.markets", ".result"],
    ["/tables", "table"],
    ["/tables/workspace.config.markets", ".switch"],
    ["/workspace", "table"],
    ["/notebook?path=/Workspace/n", ".value-inputs"],
    ["/team", "table"],
    ["/team?tab=groups", "table"],
    ["/team?tab=tokens", ".card .toolbar"],
  ];
}

// Colour depends on the theme and names on the language, so two of the four pairs cover both.
for (const [locale, colorScheme] of [
  ["en-GB", "light"],
  ["ja-JP", "dark"],
] as const) {
  story(
    `axe finds nothing serious on any page in ${locale}, ${colorScheme}`,
    async (user) => {
      await user.root.locator(".welcome").waitFor();
      await user.checkAccessibility();
      for (const [path, ready] of await furnish(user)) {
        await user.open(path);
        await user.root.locator(ready).first().waitFor();
        await user.checkAccessibility();
      }
      await user.press(/^(Sign out|サインアウト)$/);
      await user.root.locator(".sign-in").waitFor();
      await user.checkAccessibility();
    },
    { locale, colorScheme },
  );
}

story(
  "the language and theme come from the browser, and a switch overrides them for good",
  async (user) => {
    const look = () => user.page.evaluate(() => getComputedStyle(document.documentElement).colorScheme);
    await user.find("heading", "ホーム").waitFor();
    assert.equal(await look(), "dark");
    await user.press("English");
    await user.find("button", "Load the two examples").waitFor();
    await user.press("Use the light theme");
    await user.page.reload();
    await user.find("heading", "Home").waitFor();
    assert.equal(await look(), "light");
  },
  { locale: "ja-JP", colorScheme: "dark" },
);

story("an example is run, and one iteration rerun, by keyboard alone", async (user) => {
  const { keyboard } = user.page;
  const hasFocus = (control: Locator) => control.evaluate((element) => element === document.activeElement);
  const enter = async (control: Locator) => {
    for (let presses = 0; !(await hasFocus(control)); presses++) {
      assert.ok(presses < 100, `Tab never reaches ${control.toString()}`);
      await keyboard.press("Tab");
    }
    await keyboard.press("Enter");
  };
  await enter(user.find("button", "Load the two examples"));
  await enter(user.find("link", "Market sales (query)"));
  await enter(user.find("button", /^each_market/));
  await user.field("Inputs").waitFor();
  await enter(user.find("button", "Run now"));
  await user.seesRunState("Succeeded");
  await enter(user.find("link", "Iteration 1"));
  await enter(user.find("button", "Rerun this iteration"));
  await user.sees(/^1 iteration$/);
  await enter(user.find("button", "Rerun"));
  await user.find("button", /^Attempt 2/).waitFor();
  await user.find("dialog", "This is what will run").waitFor({ state: "detached" });
  await keyboard.press("Escape");
  await user.seesRows(["Attempts"], [["1"], ["2"], ["1"]]);
  await eventually(() => hasFocus(user.find("link", "Iteration 1")), true);
});

story("names, values and output stay text, and numbers keep every digit", async (user) => {
  const { server } = user;
  const markup = "<img src=x onerror=alert(1)><b>bold</b>";
  await server.saveNotebook("/Workspace/n", "text = dbutils.widgets.get('text')\nprint(text)\nraise Exception(text)");
  const notebook_task = { notebook_path: "/Workspace/n", base_parameters: { text: "{{input.text}}" } };
  const rows = `SELECT '${markup}' AS text, 9007199254740993 AS big, 0.10000000000000000001 AS \`<i>\`, NULL AS __proto__`;
  const jobId = await server.createJob({ name: markup, tasks: lookupAndLoop(rows, { task_key: "n", notebook_task }) });
  const runId = await server.run(jobId);
  const row = [markup, "9007199254740993", "0.10000000000000000001", "NULL"];
  for (const path of [`/runs/${runId}/lookup`, `/jobs/${jobId}/history`, `/runs/${runId}/loop`]) {
    await user.open(path);
    await user.seesRows(["text", "big", "<i>", "__proto__"], [row]);
  }
  await user.follow("Iteration 0");
  await user.within("region", "Output").sees(`Exception: ${markup}`);
  assert.equal(await user.root.locator("main").locator("img, b, i").count(), 0);
  assert.equal(await user.page.title(), `${markup} · Rowcall`);

  // The policy is in force, and the tests would notice a breach of it.
  await assert.rejects(
    user.page.evaluate((html) => (document.body.innerHTML = html), markup),
    /TrustedHTML/,
  );
  await eventually(() => user.faults.length, 1);
  user.faults.pop();
});

story("a read-only token shows jobs, runs and code, and offers no change", async (user) => {
  const { server } = user;
  await server.saveNotebook("/Workspace/n", "print('to be read')");
  const jobId = await server.createJob({ name: "Job", tasks: [sqlTask("only", "SELECT 41 + 1 AS v")] });
  const runId = await server.run(jobId);
  const { token } = await server.command<{ token: string }>("tokens", "create", "reader", "--read-only");
  await user.press("Sign out");
  await user.field("Token").fill("wrong");
  await user.press("Sign in");
  await user.sees("That token is wrong");
  await user.signIn(token);
  const refused: string[] = [];
  user.page.on("response", (response) => response.ok() || refused.push(response.url()));
  for (const [path, text, button] of [
    [`/runs/${runId}`, "42", "Rerun this task"],
    [`/jobs/${jobId}/source`, "SELECT 41 + 1", "Run now"],
    ["/notebook?path=/Workspace/n", "to be read", "Run all"],
    ["/sql", "workspace", "Run"],
  ] as const) {
    await user.open(path);
    await user.sees(text);
    assert.ok(await user.find("button", button).isDisabled());
  }
  assert.deepEqual(refused, []);
});

story(
  "the pages of jobs and runs fit a phone, where Run now stays at hand",
  async (user) => {
    for (const [path, ready] of await furnish(user)) {
      if (!/^\/($|runs|jobs)/.test(path)) continue;
      await user.open(path);
      await user.root.locator(ready).first().waitFor();
      assert.equal(await user.page.evaluate(() => document.documentElement.scrollWidth), 390, path);
    }
    await user.open("/");
    await seesOnScreen(user.find("button", "今すぐ実行").first());
  },
  { locale: "ja-JP", viewport: { width: 390, height: 850 } },
);
