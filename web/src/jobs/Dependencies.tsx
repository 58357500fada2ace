import type { Task } from "../api/jobs";
import { Checkbox } from "../ui/controls";
import { wordFor } from "../ui/words";
import { dependencyOn } from "./edits";
import { Field, SelectField } from "./fields";
import { runIfNames, t } from "./words";

interface Props {
  task: Task;
  others: Task[];
  path: string;
  onChange: (task: Task) => void;
}

export function Dependencies({ task, others, path, onChange }: Props) {
  const parents = task.depends_on ?? [];
  const set = (depends_on: typeof parents) => onChange({ ...task, depends_on });
  // One that names no task is listed too, so that it can be cleared.
  const unknown = parents.filter((parent) => !others.some((other) => other.task_key === parent.task_key));
  const choices: Task[] = [...others, ...unknown];
  return (
    <div className="field-row">
      <Field label={t.dependsOn} path={`${path}.depends_on`}>
        <div className="row choices" role="group" aria-label={t.dependsOn}>
          {choices.length === 0 && <span className="muted">{t.noOtherTask}</span>}
          {choices.map((other, position) => {
            const key = other.task_key;
            const at = parents.findIndex((parent) => parent.task_key === key);
            return (
              <span key={position} className="row">
                <Checkbox
                  label={key}
                  checked={at >= 0}
                  onChange={() => set(at < 0 ? [...parents, dependencyOn(other)] : parents.toSpliced(at, 1))}
                />
                {at >= 0 && other.condition_task && (
                  <select
                    aria-label={t.outcome(key)}
                    value={parents[at]?.outcome ?? ""}
                    onChange={(event) =>
                      set(parents.with(at, { task_key: key, outcome: event.target.value || undefined }))
                    }
                  >
                    <option>true</option>
                    <option>false</option>
                    <option value="">{t.eitherOutcome}</option>
                  </select>
                )}
              </span>
            );
          })}
        </div>
      </Field>
      <SelectField
        label={t.runIf}
        path={`${path}.run_if`}
        options={Object.getOwnPropertyNames(runIfNames).map((name) => [name, wordFor(runIfNames, name)])}
        value={task.run_if ?? "ALL_SUCCESS"}
        onChange={(run_if) => onChange({ ...task, run_if })}
      />
    </div>
  );
}
