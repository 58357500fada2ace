import type { ReactNode } from "react";
import { Link } from "wouter";
import { address } from "../api/client";
import { columnsOf } from "../api/json";
import { type Attempts, type Run, runPage, taskRoute } from "../api/runs";
import { Message } from "../messages/Message";
import { ErrorText } from "../ui/ErrorText";
import { Loaded, Notice } from "../ui/feedback";
import { formatSpan, formatTime } from "../ui/format";
import { useAddress } from "../ui/hooks";
import { Facts } from "../ui/layout";
import { State, StateIcon, stateName } from "../ui/State";
import { Value } from "../ui/Value";
import { common } from "../ui/words";
import { AttemptCells } from "./AttemptCells";
import { useRunPart } from "./useRun";
import { t } from "./words";
import { amountOf } from "./written";

// The states that say more than the latest attempt does.
const BETWEEN_ATTEMPTS = ["WAITING_FOR_RETRY", "PENDING", "BLOCKED", "EXCLUDED"];

function Values({ title, values }: { title: string; values: [string, string | null][] }) {
  if (values.length === 0) return null;
  return (
    <section className="values" aria-label={title}>
      <h3>{title}</h3>
      <Facts facts={values.map(([name, text]) => [name, <Value text={text} />])} />
    </section>
  );
}

interface Props {
  run: Run;
  taskKey: string;
  index?: number;
  /** How a task stands if it has no attempt. An iteration knows that itself. */
  unstarted?: { state: string; reason: string };
}

/** A task's or an iteration's latest attempt, or the earlier one that the address names. */
export function AttemptView({ run, taskKey, index, unstarted }: Props) {
  const [given, change] = useAddress();
  const route = taskRoute(run.run_id, taskKey, "attempts");
  const query = useRunPart<Attempts>(
    run,
    address(route, { iteration: index, attempt: given("attempt"), rows_as_texts: true, places_in_cells: true }),
  );
  const contents = ({ iteration, attempts, attempt }: Attempts) => {
    const row = iteration && <Values title={t.row} values={[...columnsOf(iteration.input)]} />;
    if (!attempt) {
      return (
        <>
          <State state={iteration?.state ?? unstarted?.state ?? "PENDING"} />
          <div className="muted">{unstarted?.reason ? <Message text={unstarted.reason} /> : t.notStarted}</div>
          {row}
        </>
      );
    }
    const facts: [string, ReactNode][] = [
      [common.state, <State state={attempt.state} />],
      [common.started, formatTime(attempt.start_time)],
      [common.duration, formatSpan(attempt)],
    ];
    if (attempt.output.result !== null) facts.push([t.exitValue, <code>{attempt.output.result}</code>]);
    const present = iteration?.state ?? unstarted?.state ?? "";
    if (BETWEEN_ATTEMPTS.includes(present)) facts.push([t.now, <State state={present} />]);
    const positional = attempt.arguments.map((value, at): [string, string] => [String(at + 1), value]);
    return (
      <>
        {attempts.length > 1 && (
          <div className="segments">
            {attempts.map(({ attempt_number: number, state }) => (
              <button
                key={number}
                type="button"
                aria-pressed={number === attempt.attempt_number}
                onClick={() => change({ attempt: number + 1 === attempts.length ? "" : String(number) })}
              >
                <StateIcon state={state} />
                {t.attempt(number + 1)}
                <span className="unseen">{stateName(state)}</span>
              </button>
            ))}
          </div>
        )}
        <Facts facts={facts} />
        {attempt.error && (
          <Notice tone="bad">
            <ErrorText error={attempt.error} />
          </Notice>
        )}
        {attempt.written.length > 0 && (
          <section className="values" aria-label={t.written}>
            <h3>{t.written}</h3>
            <Facts facts={attempt.written.map((each) => [each.target, amountOf(each)])} />
            <p className="muted">{t.writtenHelp}</p>
          </section>
        )}
        {attempt.child_run_id !== undefined && <Link href={runPage(attempt.child_run_id)}>{t.childRun}</Link>}
        <div className="value-lists">
          {row}
          <Values title={common.parameters} values={[...Object.entries(attempt.parameters), ...positional]} />
        </div>
        <AttemptCells attempt={attempt} />
      </>
    );
  };
  return <Loaded query={query}>{contents}</Loaded>;
}
