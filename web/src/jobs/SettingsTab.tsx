import type { Settings } from "../api/jobs";
import { Button } from "../ui/Button";
import { Checkbox } from "../ui/controls";
import { formatTime } from "../ui/format";
import { bindingsOf, NumberField, TextField } from "./fields";
import { PairsField } from "./listFields";
import { ProblemList, ProblemsAt } from "./problems";
import { RunAsField } from "./RunAsField";
import { t } from "./words";

const DAILY = "0 0 6 * * ?";
const zones = ["UTC", ...Intl.supportedValuesOf("timeZone").filter((zone) => zone !== "UTC")];

type Schedule = NonNullable<Settings["schedule"]>;

function ScheduleFields({ schedule, change }: { schedule: Schedule; change: (changes: Partial<Schedule>) => void }) {
  const bind = bindingsOf(schedule, "schedule", change);
  const presets = { "0 0 * * * ?": t.hourly, [DAILY]: t.daily, "0 0 6 ? * MON-FRI": t.weekdays };
  return (
    <>
      <div className="row">
        {Object.entries(presets).map(([expression, label]) => (
          <Button key={expression} onClick={() => change({ quartz_cron_expression: expression })}>
            {label}
          </Button>
        ))}
      </div>
      <div className="field-row">
        <TextField label={t.cron} {...bind("quartz_cron_expression")} help={t.cronHelp} />
        <TextField label={t.timeZone} {...bind("timezone_id")} suggestions={zones} />
      </div>
      <Checkbox
        label={t.paused}
        checked={schedule.pause_status === "PAUSED"}
        onChange={(isPaused) => change({ pause_status: isPaused ? "PAUSED" : "UNPAUSED" })}
      />
    </>
  );
}

interface Props {
  settings: Settings;
  nextFiring?: number;
  change: (changes: Partial<Settings>) => void;
}

export function SettingsTab({ settings, nextFiring, change }: Props) {
  const { schedule } = settings;
  const daily = { quartz_cron_expression: DAILY, timezone_id: Intl.DateTimeFormat().resolvedOptions().timeZone };
  return (
    <div className="stack settings">
      <section className="card stack padded">
        <PairsField
          label={t.jobParameters}
          path="parameters"
          help={t.jobParametersHelp}
          value={settings.parameters?.map((each) => [each.name, each.default]) ?? []}
          onChange={(pairs) => change({ parameters: pairs.map(([name, value]) => ({ name, default: value })) })}
        />
      </section>
      <section className="card stack padded">
        <div className="row">
          <h2 className="grow">{t.schedule}</h2>
          {nextFiring && <span className="muted">{`${t.nextFiring}: ${formatTime(nextFiring)}`}</span>}
        </div>
        <Checkbox
          label={t.scheduled}
          checked={schedule !== undefined}
          onChange={() => change({ schedule: schedule ? undefined : daily })}
        />
        {schedule && (
          <ScheduleFields schedule={schedule} change={(changes) => change({ schedule: { ...schedule, ...changes } })} />
        )}
        <ProblemsAt exact path="schedule" />
      </section>
      <section className="card stack padded">
        <h2>{t.limits}</h2>
        <div className="field-row">
          <NumberField
            label={t.concurrentRuns}
            path="max_concurrent_runs"
            unset="1"
            value={settings.max_concurrent_runs}
            onChange={(max_concurrent_runs) => change({ max_concurrent_runs })}
          />
          <NumberField
            label={t.timeout}
            path="timeout_seconds"
            unset={t.none}
            value={settings.timeout_seconds || undefined}
            onChange={(timeout_seconds) => change({ timeout_seconds })}
          />
        </div>
      </section>
      <RunAsField value={settings.run_as} onChange={(run_as) => change({ run_as })} />
      <ProblemList />
    </div>
  );
}
