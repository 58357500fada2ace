import type { Settings } from "../api/jobs";
import { common } from "../ui/words";
import { t } from "./words";

function labels(): Record<string, string> {
  return {
    task_key: t.taskName,
    depends_on: t.dependsOn,
    run_if: t.runIf,
    max_retries: t.retries,
    min_retry_interval_millis: t.retryInterval,
    timeout_seconds: t.timeout,
    query: "SQL",
    file: t.path,
    notebook_path: t.path,
    python_file: t.path,
    warehouse_id: t.warehouse,
    package_name: t.packageName,
    entry_point: t.entryPoint,
    parameters: common.parameters,
    base_parameters: common.parameters,
    named_parameters: common.parameters,
    job_parameters: common.parameters,
    inputs: t.inputs,
    concurrency: t.concurrency,
    left: t.left,
    op: t.operator,
    right: t.right,
    job_id: t.job,
    name: t.jobName,
    schedule: t.schedule,
    trigger: t.trigger,
    continuous: t.continuous,
    max_concurrent_runs: t.concurrentRuns,
    run_as: t.runAs,
  };
}

/** What the forms call the field at `path`, and the tab that has it. */
export function describeField(path: string, settings: Settings): { label: string; tab: string } {
  const [, at, nested, rest = path] = /^tasks\[(\d+)\](\.for_each_task\.task\b)?(.*)$/.exec(path) ?? [];
  const known = new Map(Object.entries(labels()));
  const field = rest.split(/[.[]/).flatMap((name) => known.get(name) ?? [])[0];
  if (at === undefined) return { label: field ?? path, tab: "settings" };
  const outer = settings.tasks?.[Number(at)];
  const task = nested ? outer?.for_each_task?.task : outer;
  return { label: [task?.task_key || t.task, field].filter(Boolean).join(" › "), tab: `tasks?task=${at}` };
}
