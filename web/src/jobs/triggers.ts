// What starts a job by itself.
import type { Job, Settings, Trigger } from "../api/jobs";
import { t } from "./words";

export const triggerSettings = ["schedule", "trigger", "continuous"] as const;
export type TriggerSetting = (typeof triggerSettings)[number];

function describe({ periodic, file_arrival, table_update, table = table_update }: Trigger): string {
  if (periodic) return t.every(periodic.interval ?? 1, periodic.unit);
  if (file_arrival) return t.onFiles(file_arrival.url);
  if (table) return (table.condition === "ALL_UPDATED" ? t.onAllTables : t.onAnyTable)(table.table_names);
  return t.otherTrigger;
}

export function triggersOf(settings: Settings) {
  const { schedule, trigger, continuous } = settings;
  const texts = {
    schedule: schedule && t.onSchedule(schedule.quartz_cron_expression, schedule.timezone_id),
    trigger: trigger && describe(trigger),
    continuous: continuous && t.continuously,
  };
  return triggerSettings.flatMap((name) => {
    const text = texts[name];
    return text ? { name, text, isPaused: settings[name]?.pause_status === "PAUSED" } : [];
  });
}

/** A job that was only run from its files never fires. */
export function canFire(job: Job): boolean {
  return job.source !== "FILES";
}
