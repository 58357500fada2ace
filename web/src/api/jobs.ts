import { useQuery } from "@tanstack/react-query";
import { get, getAll, JOBS } from "./client";

export type Parameters = Record<string, string>;

// Only the settings that the forms know. The rest ride along unseen, since every edit copies what it leaves alone.
export interface Task {
  task_key: string;
  depends_on?: { task_key: string; outcome?: string }[];
  run_if?: string;
  max_retries?: number;
  min_retry_interval_millis?: number;
  timeout_seconds?: number;
  sql_task?: {
    warehouse_id?: string;
    query?: { query_id?: string; query_text?: string };
    file?: { path: string };
    parameters?: Parameters;
  };
  notebook_task?: { notebook_path: string; base_parameters?: Parameters };
  spark_python_task?: { python_file: string; parameters?: string[] };
  python_wheel_task?: {
    package_name: string;
    entry_point: string;
    parameters?: string[];
    named_parameters?: Parameters;
  };
  condition_task?: { op: string; left: string; right: string };
  run_job_task?: { job_id?: number | string; job_parameters?: Parameters };
  for_each_task?: { inputs: string; concurrency?: number; task?: Task };
}

export interface Settings {
  name: string;
  tasks?: Task[];
  parameters?: { name: string; default: string }[];
  schedule?: { quartz_cron_expression: string; timezone_id: string; pause_status?: string };
  trigger?: { pause_status?: string };
  continuous?: { pause_status?: string };
  max_concurrent_runs?: number;
  timeout_seconds?: number;
}

export interface Job {
  job_id: number;
  source: "FILES" | "API" | "DEPLOYMENT";
  next_fire_time?: number;
  trigger_problem?: string;
  settings: Settings;
}

export const taskTypes = [
  "sql_task",
  "notebook_task",
  "for_each_task",
  "condition_task",
  "run_job_task",
  "spark_python_task",
  "python_wheel_task",
] as const;
export type TaskType = (typeof taskTypes)[number];

export function typeOf(task: Task): TaskType | undefined {
  return taskTypes.find((type) => task[type] !== undefined);
}

export function getJob(id: number | string): Promise<Job> {
  return get(`${JOBS}/get`, { job_id: id });
}

export function useJobs() {
  return useQuery({ queryKey: ["jobs"], queryFn: () => getAll<Job>(`${JOBS}/list`, "jobs"), refetchInterval: 15_000 });
}
