// The fields that belong to one type of task.
import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { address } from "../api/client";
import { type Task, type TaskType, useJobs } from "../api/jobs";
import { folderOf, listFolder } from "../api/workspace";
import { useSession } from "../shell/session";
import { NumberField, ReferenceField, SelectField, TextField } from "./fields";
import { ArgumentsField, ParametersField } from "./listFields";
import { t } from "./words";

export interface ActionProps<Type extends TaskType> {
  action: NonNullable<Task[Type]>;
  path: string;
  change: (changes: Partial<NonNullable<Task[Type]>>) => void;
}

export function NotebookForm({ action, path, change }: ActionProps<"notebook_task">) {
  const typed = action.notebook_path;
  const ownFolder = `/Workspace/Users/${useSession().user_name}`;
  const folder = typed.startsWith("/") ? folderOf(typed) || "/Workspace" : ownFolder;
  const nearby = useQuery({ queryKey: ["workspace", folder], queryFn: () => listFolder(folder) }).data ?? [];
  const exists = nearby.some((each) => each.path === typed && each.object_type === "NOTEBOOK");
  return (
    <>
      <TextField
        label={t.path}
        path={`${path}.notebook_path`}
        help={exists && <Link href={address("/notebook", { path: typed })}>{t.openNotebook}</Link>}
        suggestions={nearby.map((each) => each.path + (each.object_type === "DIRECTORY" ? "/" : ""))}
        value={typed}
        onChange={(notebook_path) => change({ notebook_path })}
      />
      <ParametersField
        path={`${path}.base_parameters`}
        value={action.base_parameters}
        onChange={(base_parameters) => change({ base_parameters })}
      />
    </>
  );
}

export function LoopForm({ action, path, change }: ActionProps<"for_each_task">) {
  return (
    <>
      <ReferenceField
        label={t.inputs}
        path={`${path}.inputs`}
        help={t.inputsHelp}
        value={action.inputs}
        onChange={(inputs) => change({ inputs })}
      />
      <NumberField
        label={t.concurrency}
        path={`${path}.concurrency`}
        unset="1"
        value={action.concurrency}
        onChange={(concurrency) => change({ concurrency })}
      />
    </>
  );
}

const operators: [string, string][] = [
  ["EQUAL_TO", "=="],
  ["NOT_EQUAL", "!="],
  ["GREATER_THAN", ">"],
  ["GREATER_THAN_OR_EQUAL", ">="],
  ["LESS_THAN", "<"],
  ["LESS_THAN_OR_EQUAL", "<="],
];

export function ConditionForm({ action, path, change }: ActionProps<"condition_task">) {
  return (
    <>
      <ReferenceField label={t.left} path={`${path}.left`} value={action.left} onChange={(left) => change({ left })} />
      <SelectField
        label={t.operator}
        path={`${path}.op`}
        options={operators}
        value={action.op}
        onChange={(op) => change({ op })}
      />
      <ReferenceField
        label={t.right}
        path={`${path}.right`}
        value={action.right}
        onChange={(right) => change({ right })}
      />
    </>
  );
}

export function RunJobForm({ action, path, change }: ActionProps<"run_job_task">) {
  const jobs = useJobs().data ?? [];
  return (
    <>
      <SelectField
        label={t.job}
        path={`${path}.job_id`}
        options={[["", t.chooseOne], ...jobs.map((job): [string, string] => [String(job.job_id), job.settings.name])]}
        value={String(action.job_id ?? "")}
        onChange={(id) => change({ job_id: Number(id) || undefined })}
      />
      <ParametersField
        path={`${path}.job_parameters`}
        value={action.job_parameters}
        onChange={(job_parameters) => change({ job_parameters })}
      />
    </>
  );
}

export function ScriptForm({ action, path, change }: ActionProps<"spark_python_task">) {
  return (
    <>
      <TextField
        label={t.path}
        path={`${path}.python_file`}
        value={action.python_file}
        onChange={(python_file) => change({ python_file })}
      />
      <ArgumentsField
        path={`${path}.parameters`}
        value={action.parameters}
        onChange={(parameters) => change({ parameters })}
      />
    </>
  );
}

export function WheelForm({ action, path, change }: ActionProps<"python_wheel_task">) {
  return (
    <>
      <div className="field-row">
        <TextField
          label={t.packageName}
          path={`${path}.package_name`}
          value={action.package_name}
          onChange={(package_name) => change({ package_name })}
        />
        <TextField
          label={t.entryPoint}
          path={`${path}.entry_point`}
          value={action.entry_point}
          onChange={(entry_point) => change({ entry_point })}
        />
      </div>
      {action.parameters ? (
        <ArgumentsField
          path={`${path}.parameters`}
          value={action.parameters}
          onChange={(parameters) => change({ parameters })}
        />
      ) : (
        <ParametersField
          path={`${path}.named_parameters`}
          value={action.named_parameters}
          onChange={(named_parameters) => change({ named_parameters })}
        />
      )}
    </>
  );
}
