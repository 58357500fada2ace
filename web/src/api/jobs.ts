import { useQuery } from "@tanstack/react-query";
import { get, getAll, JOBS } from "./client";
import type { Schemas } from "./schema";

export type Parameters = Record<string, string>;

// Only the settings that the forms know. The rest ride along unseen, since every edit copies what it leaves alone.
export type Task = Schemas["Task"];
export type Settings = Schemas["Settings"];
export type Job = Schemas["Job"];
export type Trigger = Schemas["Trigger"];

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

export function mayRun(job: Job): boolean {
  return job.permission_level !== "CAN_VIEW";
}

export function mayEdit(job: Job): boolean {
  return mayRun(job) && job.permission_level !== "CAN_MANAGE_RUN";
}

/** The parameters that would be empty text in a run with these values. */
export function blankParameters({ parameters = [] }: Settings, values: Parameters = {}): string[] {
  return parameters.filter((each) => each.default === "" && !Object.hasOwn(values, each.name)).map(({ name }) => name);
}

export function getJob(id: number | string): Promise<Job> {
  return get(`${JOBS}/get`, { job_id: id });
}

export function useJobs() {
  return useQuery({ queryKey: ["jobs"], queryFn: () => getAll<Job>(`${JOBS}/list`, "jobs"), refetchInterval: 15_000 });
}
