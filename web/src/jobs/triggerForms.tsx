// A card for each setting that starts a job by itself.
import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Settings, Trigger } from "../api/jobs";
import { Button } from "../ui/Button";
import { Checkbox } from "../ui/controls";
import { common, wordFor } from "../ui/words";
import { bindingsOf, Field, NumberField, SelectField, TextField } from "./fields";
import { ProblemsAt } from "./problems";
import type { TriggerSetting } from "./triggers";
import { t, unitNames } from "./words";

const DAILY = "0 0 6 * * ?";
const zones = ["UTC", ...Intl.supportedValuesOf("timeZone").filter((zone) => zone !== "UTC")];

const blankTriggers = {
  periodic: { interval: 1, unit: "DAYS" },
  file_arrival: { url: "" },
  table_update: { table_names: [""] },
} satisfies Trigger;

type Kind = keyof typeof blankTriggers;
const kinds = Object.keys(blankTriggers) as Kind[];

interface Props {
  settings: Settings;
  change: (changes: Partial<Settings>) => void;
}

interface Part<Values> {
  values: Values;
  path: string;
  change: (changes: Partial<Values>) => void;
}

function Card({ name, settings, change, children }: Props & { name: TriggerSetting; children: ReactNode }) {
  const value = settings[name];
  return (
    <section className="card stack padded" aria-label={t[name]}>
      <h2>{t[name]}</h2>
      {children}
      {value && (
        <Checkbox
          label={t.paused}
          checked={value.pause_status === "PAUSED"}
          onChange={(isPaused) => change({ [name]: { ...value, pause_status: isPaused ? "PAUSED" : "UNPAUSED" } })}
        />
      )}
      <ProblemsAt exact path={name} />
    </section>
  );
}

function ScheduleFields({ values, path, change }: Part<NonNullable<Settings["schedule"]>>) {
  const bind = bindingsOf(values, path, change);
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
    </>
  );
}

export function ScheduleCard({ settings, change }: Props) {
  const { schedule } = settings;
  const daily = { quartz_cron_expression: DAILY, timezone_id: Intl.DateTimeFormat().resolvedOptions().timeZone };
  return (
    <Card name="schedule" settings={settings} change={change}>
      <Checkbox
        label={t.scheduled}
        checked={schedule !== undefined}
        onChange={() => change({ schedule: schedule ? undefined : daily })}
      />
      {schedule && (
        <ScheduleFields
          values={schedule}
          path="schedule"
          change={(changes) => change({ schedule: { ...schedule, ...changes } })}
        />
      )}
    </Card>
  );
}

function PeriodicFields({ values, path, change }: Part<NonNullable<Trigger["periodic"]>>) {
  const bind = bindingsOf(values, path, change);
  const units = Object.getOwnPropertyNames(unitNames).map((unit): [string, string] => [unit, wordFor(unitNames, unit)]);
  return (
    <div className="field-row">
      <NumberField label={t.interval} {...bind("interval")} unset="" />
      <SelectField label={t.unit} {...bind("unit")} options={units} />
    </div>
  );
}

function TimerFields({ values, path, change }: Part<Omit<NonNullable<Trigger["file_arrival"]>, "url">>) {
  const bind = bindingsOf(values, path, change);
  return (
    <div className="field-row">
      <NumberField label={t.quietTime} {...bind("wait_after_last_change_seconds")} unset="0" />
      <NumberField label={t.restTime} {...bind("min_time_between_triggers_seconds")} unset="0" />
    </div>
  );
}

function FileFields(part: Part<NonNullable<Trigger["file_arrival"]>>) {
  return (
    <>
      <TextField label={t.folder} {...bindingsOf(part.values, part.path, part.change)("url")} />
      <TimerFields {...part} />
    </>
  );
}

function TableFields(part: Part<NonNullable<Trigger["table_update"]>>) {
  const { values, path, change } = part;
  const names = values.table_names;
  return (
    <>
      <Field label={t.tables} path={`${path}.table_names`}>
        {names.map((name, at) => (
          <div key={at} className="pair">
            <input
              className="mono grow"
              aria-label={t.table(at + 1)}
              placeholder="catalog.schema.table"
              value={name}
              onChange={(event) => change({ table_names: names.with(at, event.target.value) })}
            />
            <Button
              look="quiet"
              icon={X}
              label={t.remove}
              onClick={() => change({ table_names: names.toSpliced(at, 1) })}
            />
          </div>
        ))}
        <div>
          <Button icon={Plus} onClick={() => change({ table_names: [...names, ""] })}>
            {common.add}
          </Button>
        </div>
      </Field>
      <Checkbox
        label={t.everyTable}
        checked={values.condition === "ALL_UPDATED"}
        onChange={(needsAll) => change({ condition: needsAll ? "ALL_UPDATED" : "ANY_UPDATED" })}
      />
      <TimerFields {...part} />
    </>
  );
}

export function TriggerCard({ settings, change }: Props) {
  const { trigger } = settings;
  const tableName = trigger?.table ? "table" : "table_update"; // Its older name.
  const tables = trigger?.[tableName];
  const kind = tables ? "table_update" : kinds.find((each) => trigger?.[each]);
  const part = <Values extends object>(name: string, values: Values): Part<Values> => ({
    values,
    path: `trigger.${name}`,
    change: (changes) => change({ trigger: { ...trigger, [name]: { ...values, ...changes } } }),
  });
  const choose = (chosen: string) => {
    const next = kinds.find((each) => each === chosen);
    change({ trigger: next && { pause_status: trigger?.pause_status, [next]: blankTriggers[next] } });
  };
  return (
    <Card name="trigger" settings={settings} change={change}>
      <SelectField
        label={t.firesOn}
        path="trigger.type"
        options={[["", t.none], ...kinds.map((each): [string, string] => [each, t[each]])]}
        value={kind ?? (trigger ? t.otherTrigger : "")}
        onChange={choose}
      />
      {trigger?.periodic && <PeriodicFields {...part("periodic", trigger.periodic)} />}
      {trigger?.file_arrival && <FileFields {...part("file_arrival", trigger.file_arrival)} />}
      {tables && <TableFields {...part(tableName, tables)} />}
      {kind && <ProblemsAt exact path={`trigger.${kind}`} />}
    </Card>
  );
}

export function ContinuousCard({ settings, change }: Props) {
  return (
    <Card name="continuous" settings={settings} change={change}>
      <Checkbox
        label={t.runsContinuously}
        checked={settings.continuous !== undefined}
        onChange={(isOn) => change({ continuous: isOn ? { pause_status: "UNPAUSED" } : undefined })}
      />
    </Card>
  );
}
