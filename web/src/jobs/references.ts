import type { CompletionContext } from "@codemirror/autocomplete";
import { EditorState, type Extension } from "@codemirror/state";
import { Decoration, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { createContext } from "react";
import { OWN, post, queryClient } from "../api/client";
import type { Settings, Task } from "../api/jobs";
import { columnNames } from "../api/json";
import { ancestorsOf, referenceName } from "./edits";
import type { Plan } from "./PreviewTab";

/** Where in a job a value is being typed. */
export interface Scope {
  jobId?: number;
  settings: Settings;
  task?: Task;
  isNested?: boolean;
}

export const ScopeContext = createContext<Scope>({ settings: { name: "" } });

const runFacts = ["job.id", "job.name", "job.run_id", "job.start_time.iso_date", "job.start_time.iso_datetime"];
const taskFacts = ["job.repair_count", "job.trigger.type", "task.name", "task.run_id", "task.execution_count"];

// The draft is seldom valid in the middle of typing, so this plans only the task's ancestors and a bare loop.
async function columnsFrom(inputs: string, { jobId, settings, task }: Scope): Promise<string[]> {
  const body = { task_key: "rowcall_probe_body", condition_task: { op: "EQUAL_TO", left: "1", right: "1" } };
  const probe = { task_key: "rowcall_probe", depends_on: task?.depends_on, for_each_task: { inputs, task: body } };
  const tasks = [...ancestorsOf(settings.tasks ?? [], task ?? probe), probe];
  const request = { edit_of: jobId, settings: { name: "probe", parameters: settings.parameters, tasks }, limit: 20 };
  const plan = await queryClient
    .query({
      queryKey: ["columns", request],
      queryFn: () => post<Plan>(`${OWN}/plan`, request),
      staleTime: 20_000,
    })
    .catch(() => undefined); // The other references still complete.
  const iterations = plan?.tasks.find((each) => each.task_key === probe.task_key)?.iterations ?? [];
  return columnNames(iterations.map((each) => each.input).filter((input) => JSON.stringify(input).startsWith("{")));
}

async function referencesIn(scope: Scope): Promise<string[]> {
  const { settings, task, isNested } = scope;
  if (!task) return runFacts;
  const columns = async (prefix: string, inputs: string) =>
    (await columnsFrom(inputs, scope)).map((column) => `${prefix}.${referenceName(column)}`);
  const ofAncestor = async (ancestor: Task) => {
    const prefix = `tasks.${referenceName(ancestor.task_key)}`;
    if (!ancestor.sql_task) return [`${prefix}.result_state`];
    const [rows, firstRow] = [`${prefix}.output.rows`, `${prefix}.output.first_row`];
    return [rows, firstRow, ...(await columns(firstRow, `{{${rows}}}`)), `${prefix}.result_state`];
  };
  return [
    ...(isNested ? [...(await columns("input", task.for_each_task?.inputs ?? "")), "input"] : []),
    ...(await Promise.all(ancestorsOf(settings.tasks ?? [], task).map(ofAncestor))).flat(),
    ...(settings.parameters ?? []).map(({ name }) => `job.parameters.${referenceName(name)}`),
    ...runFacts,
    ...taskFacts,
  ];
}

const marker = new MatchDecorator({ regexp: /\{\{[^{}]*\}\}/g, decoration: Decoration.mark({ class: "tok-keyword" }) });
const marks = ViewPlugin.define(
  (view) => ({
    found: marker.createDeco(view),
    update(update: ViewUpdate) {
      this.found = marker.updateDeco(update, this.found);
    },
  }),
  { decorations: (plugin) => plugin.found },
);

export function referenceLanguage(currentScope: () => Scope): Extension {
  const autocomplete = async (context: CompletionContext) => {
    const opened = context.matchBefore(/\{\{[^{}]*/);
    if (!opened) return null;
    const closing = context.state.sliceDoc(context.pos, context.pos + 2) === "}}" ? "" : "}}";
    const options = (await referencesIn(currentScope())).map((label, at) => ({
      label,
      apply: label + closing,
      boost: Math.max(99 - at, -99),
    }));
    return { from: opened.from + 2, options, validFor: /^[^{}]*$/ };
  };
  return [marks, EditorState.languageData.of(() => [{ autocomplete }])];
}
