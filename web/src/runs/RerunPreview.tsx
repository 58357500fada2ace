import type { ReactNode } from "react";
import { columnNames, columnsOf, describeItem } from "../api/json";
import type { RowChange, TaskPreview, Written } from "../api/runs";
import { Message } from "../messages/Message";
import { Notice } from "../ui/feedback";
import { State } from "../ui/State";
import { Value } from "../ui/Value";
import { t } from "./words";
import { listWritten } from "./written";

const LISTED_MAX = 8;

function WrittenLine({ written }: { written: Written[] }) {
  return written.length > 0 && <p className="rerun-line rerun-written muted">{listWritten(written)}</p>;
}

function RowLine({ index, input, children }: { index: number; input: unknown; children?: ReactNode }) {
  return (
    <p className="rerun-line">
      <span className="muted">#{index}</span>
      <span className="clip grow mono">{describeItem(input)}</span>
      {children}
    </p>
  );
}

function MoreLine({ count }: { count: number }) {
  return count > LISTED_MAX && <p className="rerun-line muted">{t.more(count - LISTED_MAX)}</p>;
}

function ChangedValues({ change }: { change: RowChange }) {
  const [before, after] = [columnsOf(change.before), columnsOf(change.after)];
  return columnNames([change.before, change.after])
    .filter((name) => before.get(name) !== after.get(name))
    .map((name) => (
      <p key={name} className="rerun-change mono">
        {name}:{" "}
        <del>
          <Value text={before.get(name)} />
        </del>{" "}
        →{" "}
        <ins>
          <Value text={after.get(name)} />
        </ins>
      </p>
    ));
}

function Rows({ task: { iterations = [], row_changes = [] } }: { task: TaskPreview }) {
  const changes = new Map(row_changes.map((each) => [each.index, each]));
  const dropped = row_changes.filter((each) => each.change === "removed");
  // The list is cut short, and a row with new values is the likeliest to surprise.
  const listed = iterations.toSorted((a, b) => Number(changes.has(b.index)) - Number(changes.has(a.index)));
  return (
    <>
      {listed.slice(0, LISTED_MAX).map(({ index, input, state, written }) => {
        const change = changes.get(index);
        return (
          <div key={index}>
            <RowLine index={index} input={input}>
              {state ? <State state={state} /> : t.newRow}
            </RowLine>
            {change?.change === "changed" && <ChangedValues change={change} />}
            <WrittenLine written={written} />
          </div>
        );
      })}
      <MoreLine count={listed.length} />
      {dropped.length > 0 && <Notice tone="warn">{t.dropped(dropped.length)}</Notice>}
      {dropped.slice(0, LISTED_MAX).map(({ index, before }) => (
        <RowLine key={index} index={index} input={before}>
          {t.droppedRow}
        </RowLine>
      ))}
      <MoreLine count={dropped.length} />
    </>
  );
}

function noteOn({ iterations, dependant, unknown, state }: TaskPreview, readsAgain: boolean): string {
  if (iterations) return t.iterationCount(iterations.length);
  if (dependant) return t.dependant;
  // A refresh reruns nothing that had succeeded but a lookup.
  return readsAgain && !unknown && state === "SUCCESS" ? t.readsRows : "";
}

function TaskLines({ task, readsAgain }: { task: TaskPreview; readsAgain: boolean }) {
  const { task_key, unknown, child, written } = task;
  return (
    <li className="card" aria-label={task_key}>
      <div className="toolbar spread">
        <strong className="clip">{task_key}</strong>
        <span className="muted">{noteOn(task, readsAgain)}</span>
      </div>
      {unknown && (
        <Notice tone="warn">{unknown.endsWith("every row") ? t.wholeLoop : <Message text={unknown} />}</Notice>
      )}
      {child && <p className="rerun-line muted">{t.childRerun(child.run_id, child.task_keys.join(", "))}</p>}
      <WrittenLine written={written} />
      <Rows task={task} />
    </li>
  );
}

/** What a repair would do, task by task. */
export function RerunPreview({ tasks, readsAgain }: { tasks: TaskPreview[]; readsAgain: boolean }) {
  if (tasks.length === 0) return <p>{t.nothingToRerun}</p>;
  return (
    <ul className="stack">
      {tasks.map((task) => (
        <TaskLines key={task.task_key} task={task} readsAgain={readsAgain} />
      ))}
    </ul>
  );
}
