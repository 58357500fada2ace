// The server places a problem at a field or in a file, and words it for someone with a terminal.
import type { Problem } from "../api/client";
import { type Settings, type Task, typeOf } from "../api/jobs";
import type { Schemas } from "../api/schema";
import { t } from "./words";

type Query = Schemas["SavedQuery"];

function everyTask({ tasks = [] }: Settings): [path: string, task: Task][] {
  return tasks.flatMap((task, at): [string, Task][] => {
    const nested = task.for_each_task?.task;
    const path = `tasks[${at}]`;
    return nested
      ? [
          [path, task],
          [`${path}.for_each_task.task`, nested],
        ]
      : [[path, task]];
  });
}

function isFileOf(file: string, path?: string): boolean {
  const bare = (name: string) => name.replace(/\.(py|sql|ipynb)$/, "");
  return Boolean(path) && bare(file).endsWith(bare(`/${path?.replace(/^(\/Workspace|\$\{.*?\}|\.*)\//, "")}`));
}

// The task's field that holds the code in which the problem lies, if it has one.
function codeField({ file, excerpt }: Problem, task: Task, queries: Query[]): string | undefined {
  if (file === null) return undefined;
  const { query, file: sqlFile } = task.sql_task ?? {};
  const saved = queries.find(({ id, display_name }) => [id, display_name].includes(query?.query_id ?? ""));
  if (saved && file === `query '${saved.display_name}'`) return "sql_task.query";
  if (file.endsWith(":query_text") && query?.query_text?.includes(excerpt ?? "\n")) return "sql_task.query";
  if (isFileOf(file, sqlFile?.path)) return "sql_task.file";
  if (isFileOf(file, task.notebook_task?.notebook_path)) return "notebook_task.notebook_path";
  return isFileOf(file, task.spark_python_task?.python_file) ? "spark_python_task.python_file" : undefined;
}

function fieldOf(problem: Problem, settings: Settings, queries: Query[]): string | null {
  const tasks = everyTask(settings);
  // A value that the code lacks is put right among the task's parameters.
  if (["UNBOUND_PARAMETER", "WIDGET_DEFAULT_IN_LOOP"].includes(problem.code)) {
    const [path, task] = tasks.find(([, each]) => problem.message.includes(`task '${each.task_key}'`)) ?? [];
    if (task) return `${path}.${typeOf(task)}.${task.notebook_task ? "base_parameters" : "parameters"}`;
  }
  if (problem.line === null && Object.hasOwn(settings, problem.file?.split(/[.[]/)[0] ?? "")) return problem.file;
  for (const [path, task] of tasks) {
    const field = codeField(problem, task, queries);
    if (field) return `${path}.${field}`;
  }
  return null;
}

function reworded({ code, message, hint }: Problem): Pick<Problem, "message" | "hint"> {
  if (/^there is no (notebook|file|saved query) ''(,|$)|^'run_job_task' needs 'job_id'$/.test(message)) {
    return { message: t.required, hint: null };
  }
  if (message === "'for_each_task' needs 'task'") return { message: t.needsNested, hint: null };
  const isForTerminal =
    code.endsWith("_NOT_FOUND") && /`rowcall |\$\{resources|so this is |looked for at/.test(hint ?? "");
  return {
    message: code === "DUPLICATE_TASK" ? message.replace(/on line \d+$/, "by another task") : message,
    hint: isForTerminal ? null : (hint?.replace(/ at (settings|tasks\[)\S*$/, "") ?? null),
  };
}

/** With `file` as the path of its field, or null if it has none. */
export function placed(problem: Problem, settings: Settings, queries: Query[]): Problem {
  const file = fieldOf(problem, settings, queries);
  const isAboutParameters = file?.endsWith("parameters");
  return { ...problem, ...reworded(problem), file, excerpt: isAboutParameters ? null : problem.excerpt };
}
