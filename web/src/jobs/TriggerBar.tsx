import { AlarmClock, Pause, Play } from "lucide-react";
import type { Job } from "../api/jobs";
import { Message } from "../messages/Message";
import { Button } from "../ui/Button";
import { Notice } from "../ui/feedback";
import { formatTime } from "../ui/format";
import { canFire, type TriggerSetting, triggersOf } from "./triggers";
import { t } from "./words";

interface Props {
  job: Job;
  isDirty: boolean;
  isBusy: boolean;
  /** Absent for one who may not. */
  onPause?: (name: TriggerSetting, isPaused: boolean) => void;
}

/** The saved job's triggers. Pausing one takes effect at once. */
export function TriggerBar({ job, isDirty, isBusy, onPause }: Props) {
  const triggers = triggersOf(job.settings);
  if (triggers.length === 0) return null;
  return (
    <section className="triggers" aria-label={t.triggers}>
      {triggers.map(({ name, text, isPaused }) => (
        <div key={name} className="row" role="group" aria-label={t[name]}>
          <AlarmClock aria-hidden className="muted" />
          <span>{text}</span>
          {isPaused && <span className="state pill warn">{t.isPaused}</span>}
          {onPause && canFire(job) && (
            <Button
              look="quiet"
              icon={isPaused ? Play : Pause}
              writes
              busy={isBusy}
              disabled={isDirty}
              title={isDirty ? t.saveFirst : undefined}
              onClick={() => onPause(name, !isPaused)}
            >
              {isPaused ? t.resume : t.pause}
            </Button>
          )}
        </div>
      ))}
      {job.next_fire_time && <p className="muted">{`${t.nextFiring}: ${formatTime(job.next_fire_time)}`}</p>}
      {!canFire(job) && <p className="muted">{t.notDeployed}</p>}
      {job.trigger_problem && (
        <Notice tone="warn">
          <Message text={job.trigger_problem} />
        </Notice>
      )}
    </section>
  );
}
