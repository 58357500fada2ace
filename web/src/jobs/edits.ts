import { type Task, type TaskType, typeOf } from "../api/jobs";
import { EMBEDDED } from "../api/sql";

const blankActions: Required<Pick<Task, TaskType>> = {
  sql_task: { warehouse_id: EMBEDDED, query: { query_id: "" } },
  notebook_task: { notebook_path: "" },
  for_each_task: { inputs: "" },
  condition_task: { op: "EQUAL_TO", left: "", right: "" },
  run_job_task: {},
  spark_python_task: { python_file: "" },
  python_wheel_task: { package_name: "", entry_point: "" },
};

export function isBlank(task: Task): boolean {
  const type = typeOf(task);
  return type !== undefined && JSON.stringify(task[type]) === JSON.stringify(blankActions[type]);
}

export function withType(task: Task, type: TaskType): Task {
  const kept = Object.entries(task).filter(([name]) => !name.endsWith("_task"));
  // A loop is never retried as a whole, and its form has no such fields to clear.
  const retries = type === "for_each_task" && { max_retries: undefined, min_retry_interval_millis: undefined };
  return { ...Object.fromEntries(kept), task_key: task.task_key, ...retries, [type]: blankActions[type] };
}

export function newTask(tasks: Task[], type: TaskType, parent?: Task): Task {
  const taken = new Set(tasks.flatMap((task) => [task.task_key, task.for_each_task?.task?.task_key]));
  let number = 1;
  while (taken.has(`task_${number}`)) number++;
  const depends_on = parent && [dependencyOn(parent)];
  return withType({ task_key: `task_${number}`, depends_on }, type);
}

export function dependencyOn(parent: Task) {
  return { task_key: parent.task_key, outcome: parent.condition_task && "true" };
}

/** Gives an outcome to the dependencies on a task that has become a condition, or takes it from them again. */
export function followType(tasks: Task[], changed: Task): Task[] {
  return tasks.map((task) => ({
    ...task,
    depends_on: task.depends_on?.map((each) => (each.task_key === changed.task_key ? dependencyOn(changed) : each)),
  }));
}

/** A name as it is written inside {{...}}. */
export function referenceName(name: string): string {
  return /^\w+$/.test(name) ? name : `\`${name}\``;
}

/** Makes dependencies and references follow a task's new name. */
export function followRename(tasks: Task[], from: string, to: string): Task[] {
  const inText = (text: string) =>
    text.replace(/(\{\{\s*tasks\.)(`[^`]*`|\w+)/g, (whole, start: string, name: string) =>
      name.replaceAll("`", "") === from ? start + referenceName(to) : whole,
    );
  const inValue = (value: unknown): unknown => {
    if (typeof value === "string") return inText(value);
    if (Array.isArray(value)) return value.map(inValue);
    if (typeof value !== "object" || value === null || JSON.isRawJSON(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, inValue(member)]));
  };
  return (inValue(tasks) as Task[]).map((task) => ({
    ...task,
    depends_on: task.depends_on?.map((parent) => (parent.task_key === from ? { ...parent, task_key: to } : parent)),
  }));
}

export function withoutTask(tasks: Task[], at: number): Task[] {
  const key = tasks[at]?.task_key;
  return tasks
    .toSpliced(at, 1)
    .map((task) => ({ ...task, depends_on: task.depends_on?.filter((parent) => parent.task_key !== key) }));
}

export function ancestorsOf(tasks: Task[], task: Task): Task[] {
  const byKey = new Map(tasks.map((each) => [each.task_key, each]));
  const found = new Set([task]);
  for (const each of found) {
    for (const parent of each.depends_on ?? []) found.add(byKey.get(parent.task_key) ?? task);
  }
  return [...found].slice(1);
}
