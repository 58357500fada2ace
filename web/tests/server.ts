// The built product, serving a home of its own.
import assert from "node:assert/strict";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import type { Settings, Task } from "../src/api/jobs.ts";

export const TOKEN = "a-token-for-these-tests-alone";
const BINARY = process.env.ROWCALL_BIN ?? join(import.meta.dirname, "../../build/rowcall");

export function sqlTask(task_key: string, query_text: string, parameters: Record<string, string> = {}): Task {
  return { task_key, sql_task: { warehouse_id: "default", query: { query_text }, parameters } };
}

/** The task `lookup`, then `loop` over its rows. */
export function lookupAndLoop(query: string, task: Task, concurrency = 2): Task[] {
  const for_each_task = { inputs: "{{tasks.lookup.output.rows}}", concurrency, task };
  return [sqlTask("lookup", query), { task_key: "loop", depends_on: [{ task_key: "lookup" }], for_each_task }];
}

export class Server {
  readonly folder = mkdtempSync(join(tmpdir(), "rowcall-web-"));
  url = "";
  #process?: ChildProcess;
  #options = {
    cwd: this.folder,
    env: { PATH: "/usr/bin:/bin", HOME: this.folder, ROWCALL_HOME: join(this.folder, "home"), ROWCALL_TOKEN: TOKEN },
  };

  /** A second start takes the port of the first. */
  async start() {
    const port = this.url === "" ? "0" : new URL(this.url).port;
    const server = spawn(BINARY, ["serve", "--json", "--port", port], this.#options);
    this.#process = server;
    let log = "";
    server.stderr.on("data", (text: Buffer) => (log += text.toString()));
    for await (const line of createInterface(server.stdout)) {
      this.url = (JSON.parse(line) as { url: string }).url;
      return;
    }
    assert.fail(`the server did not start:\n${log}`);
  }

  async kill() {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
  }

  async close() {
    await this.kill();
    rmSync(this.folder, { recursive: true, maxRetries: 5 });
  }

  async command<Answer>(...words: string[]): Promise<Answer> {
    return JSON.parse((await promisify(execFile)(BINARY, [...words, "--json"], this.#options)).stdout) as Answer;
  }

  sql(text: string): Promise<Record<string, unknown>[]> {
    return this.command("sql", text);
  }

  /** A GET, or with a body a POST. A body of text is sent as it is. */
  async text(path: string, body?: object | string): Promise<string> {
    const response = await fetch(this.url + path, {
      method: body === undefined ? "GET" : "POST",
      headers: { Authorization: `Bearer ${TOKEN}`, Connection: "close" },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    assert.equal(response.status, 200, text);
    return text;
  }

  async call<Answer>(path: string, body?: object | string): Promise<Answer> {
    return JSON.parse(await this.text(path, body)) as Answer;
  }

  async createJob(settings: Settings | string): Promise<number> {
    return (await this.call<{ job_id: number }>("/api/2.2/jobs/create", settings)).job_id;
  }

  async settingsOf(jobId: number): Promise<Settings> {
    return (await this.call<{ settings: Settings }>(`/api/2.2/jobs/get?job_id=${jobId}`)).settings;
  }

  async saveNotebook(path: string, ...texts: string[]) {
    await this.call("/api/rowcall/1/notebooks", { path, overwrite: true, cells: texts.map((text) => ({ text })) });
  }

  async cellsOf(path: string): Promise<string[]> {
    const { cells } = await this.call<{ cells: { text: string }[] }>(`/api/rowcall/1/notebooks?path=${path}`);
    return cells.map(({ text }) => text);
  }

  async saveQuery(display_name: string, query_text: string): Promise<string> {
    return (await this.call<{ id: string }>("/api/2.0/sql/queries", { query: { display_name, query_text } })).id;
  }

  async startRun(job_id: number): Promise<number> {
    return (await this.call<{ run_id: number }>("/api/2.2/jobs/run-now", { job_id })).run_id;
  }

  /** Gives the run's id once it has ended. */
  async run(jobId: number): Promise<number> {
    const runId = await this.startRun(jobId);
    while (!(await this.call<{ ended: boolean }>(`/api/rowcall/1/runs/${runId}/progress?wait_ms=10000`)).ended);
    return runId;
  }
}
