import { useQuery } from "@tanstack/react-query";
import { Workflow } from "lucide-react";
import { hasStatus, OWN, post } from "../api/client";
import type { Settings } from "../api/jobs";
import { describeItem } from "../api/json";
import type { Answer, Schemas } from "../api/schema";
import type { Result } from "../api/sql";
import { Message, ProblemMessage } from "../messages/Message";
import { translate } from "../messages/translate";
import { Empty, Loaded, Notice } from "../ui/feedback";
import { Facts } from "../ui/layout";
import { ResultGrid } from "../ui/ResultGrid";
import { JobFailure } from "./problems";
import { usePlacing } from "./useProblems";
import { t } from "./words";

type Resolved = Pick<PlannedTask, "parameters" | "arguments">;
type PlannedTask = Schemas["PlannedTask"];
export type Plan = Answer<"/plan", "post">;

function valuesOf(resolved: Resolved): [string, string][] {
  const positional = (resolved.arguments ?? []).map((value, at): [string, string] => [
    `${t.argument} ${at + 1}`,
    value,
  ]);
  return [...Object.entries(resolved.parameters ?? {}), ...positional];
}

function tableOf({ iterations = [], total_iterations = 0 }: PlannedTask): Result {
  const values = iterations.map(
    (each) =>
      new Map([
        ...valuesOf(each),
        ...(each.error ? [[t.error, translate(each.error, "UNRESOLVED_REFERENCE")] as const] : []),
      ]),
  );
  const names = [...new Set(values.flatMap((each) => [...each.keys()]))];
  return {
    columns: ["#", ...names, t.row].map((name) => ({ name, type: "" })),
    rows: iterations.map((each, at) => [
      String(each.index),
      ...names.map((name) => values[at]?.get(name) ?? null),
      describeItem(each.input),
    ]),
    truncated: total_iterations > iterations.length,
  };
}

function TaskPreview({ task }: { task: PlannedTask }) {
  const values = valuesOf(task);
  return (
    <section className="card">
      <div className="toolbar">
        <h2 className="grow">{task.task_key}</h2>
        {task.total_iterations !== undefined && <span className="muted">{t.iterations(task.total_iterations)}</span>}
        {task.parameters && values.length === 0 && <span className="muted">{t.noParameters}</span>}
      </div>
      {task.error && (
        <Notice tone="bad">
          <ProblemMessage problem={task.error} />
        </Notice>
      )}
      {task.unknown && (
        <Notice tone="idle">
          <Message text={task.unknown} />
        </Notice>
      )}
      {task.excesses.length > 0 && (
        <Notice tone="warn">
          {task.excesses
            .slice(0, 5)
            .map((text) => translate(text))
            .join("\n")}
        </Notice>
      )}
      {task.iterations && <ResultGrid result={tableOf(task)} name={task.task_key} />}
      {values.length > 0 && (
        <div className="padded">
          <Facts facts={values} />
        </div>
      )}
    </section>
  );
}

export function PreviewTab({ jobId, settings }: { jobId?: number; settings: Settings }) {
  const hasTasks = Boolean(settings.tasks?.length);
  const place = usePlacing(settings);
  const plan = useQuery({
    queryKey: ["plan", jobId, { ...settings, name: "" }],
    queryFn: () => post<Plan>(`${OWN}/plan`, { edit_of: jobId, settings }),
    enabled: hasTasks,
    gcTime: 0,
  });
  if (!hasTasks) return <Empty icon={Workflow} title={t.noTasks} />;
  if (plan.error && hasStatus(plan.error, 400, 404))
    return <JobFailure error={plan.error} problems={place(plan.error)} />;
  return (
    <>
      <p className="muted">{t.previewHelp}</p>
      <Loaded query={plan}>
        {({ tasks }) => tasks.map((task) => <TaskPreview key={task.task_key} task={task} />)}
      </Loaded>
    </>
  );
}
