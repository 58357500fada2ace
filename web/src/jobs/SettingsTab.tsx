import type { Settings } from "../api/jobs";
import { Button } from "../ui/Button";
import { formatTime } from "../ui/format";
import { NumberField, TextField } from "./fields";
import { PairsField } from "./listFields";
import { ProblemList, ProblemsAt } from "./problems";
import { t } from "./words";

const DAILY = "0 0 6 * * ?";
const zones = ["UTC", ...Intl.supportedValuesOf("timeZone").filter((zone) => zone !== "UTC")];

type Schedule = NonNullable<Settings["schedule"]>;

function ScheduleFields({ schedule, change }: { schedule: Schedule; change: (changes: Partial<Schedule>) => void }) {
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
        <TextField
          label={t.cron}
          path="schedule.quartz_cron_expression"
          help={t.cronHelp}
          value={schedule.quartz_cron_expression}
          onChange={(quartz_cron_expression) => change({ quartz_cron_expression })}
        />
        <TextField
          label={t.timeZone}
          path="schedule.timezone_id"
          suggestions={zones}
          value={schedule.timezone_id}
          onChange={(timezone_id) => change({ timezone_id })}
        />
      </div>
      <label className="check">
        <input
          type="checkbox"
          checked={schedule.pause_status === "PAUSED"}
          onChange={(event) => change({ pause_status: event.target.checked ? "PAUSED" : "UNPAUSED" })}
        />
        {t.paused}
      </label>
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
        <label className="check">
          <input
            type="checkbox"
            checked={schedule !== undefined}
            onChange={() => change({ schedule: schedule ? undefined : daily })}
          />
          {t.scheduled}
        </label>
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
      <ProblemList />
    </div>
  );
}
