import type { Settings } from "../api/jobs";
import { NumberField } from "./fields";
import { PairsField } from "./listFields";
import { ProblemList } from "./problems";
import { RunAsField } from "./RunAsField";
import { ContinuousCard, ScheduleCard, TriggerCard } from "./triggerForms";
import { t } from "./words";

interface Props {
  settings: Settings;
  change: (changes: Partial<Settings>) => void;
}

export function SettingsTab({ settings, change }: Props) {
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
      <ScheduleCard settings={settings} change={change} />
      <TriggerCard settings={settings} change={change} />
      <ContinuousCard settings={settings} change={change} />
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
