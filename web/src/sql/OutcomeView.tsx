import { Ban, CircleCheck, Rows3, TextCursorInput } from "lucide-react";
import { ResultView } from "../charts/ResultView";
import { ProblemMessage } from "../messages/Message";
import { Button } from "../ui/Button";
import { Empty, Loading, Notice } from "../ui/feedback";
import { formatDuration } from "../ui/format";
import { useAddress } from "../ui/hooks";
import type { Order, Outcome } from "./useStatement";
import { t } from "./words";

interface Props {
  outcome?: Outcome;
  name: string;
  isSelection?: boolean;
  onRunWith: (blank: Order["blank"]) => void;
}

function Contents({ outcome, name, isSelection, onRunWith }: Props) {
  const [given, change] = useAddress();
  if (!outcome) return <Empty icon={Rows3} title={t.idle} help={t.idleHelp} />;
  const { result, problem, blanks, ms = 0 } = outcome;
  if (blanks) {
    return (
      <div role="alert">
        <Empty icon={TextCursorInput} title={t.blank(blanks.map((each) => `:${each}`).join(", "))} help={t.blankHelp}>
          <Button onClick={() => onRunWith("")}>{t.runWithEmpty}</Button>
          <Button onClick={() => onRunWith(null)}>{t.runWithNull}</Button>
        </Empty>
      </div>
    );
  }
  if (problem) {
    return (
      <Notice tone="bad">
        <p>
          <strong>{problem.line ? t.place(problem.line, problem.column ?? 1) : ""}</strong> <code>{problem.code}</code>
        </p>
        <ProblemMessage problem={problem} />
      </Notice>
    );
  }
  if (!result) return <Empty icon={Ban} title={t.cancelled} />;
  if (result.columns.length === 0)
    return <Empty icon={CircleCheck} title={isSelection ? t.ranSelection : t.done} help={t.doneHelp} />;
  return (
    <ResultView result={result} name={name} view={given("view")} onChange={(view) => change({ view })}>
      {isSelection && <span className="muted">{t.ranSelection}</span>}
      <span className="muted push">{formatDuration(ms)}</span>
    </ResultView>
  );
}

export function OutcomeView({ isRunning, ...rest }: Props & { isRunning: boolean }) {
  return <section className="card">{isRunning ? <Loading /> : <Contents {...rest} />}</section>;
}
