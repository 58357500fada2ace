import { ChartNoAxesGantt, X } from "lucide-react";
import { Link } from "wouter";
import { address } from "../api/client";
import { describeItem } from "../api/json";
import { type Run, taskRoute } from "../api/runs";
import type { Answer, Schemas } from "../api/schema";
import { Segments } from "../ui/controls";
import { Empty, Loaded } from "../ui/feedback";
import { formatDuration, formatNumber, formatSpan } from "../ui/format";
import { useAddress } from "../ui/hooks";
import { Facts } from "../ui/layout";
import { StateIcon, stateName, toneOf } from "../ui/State";
import "./timeline.css";
import { useRunPart } from "./useRun";
import { t } from "./words";

type Pass = Schemas["Timeline"];
type MaybePass = Answer<"/runs/{run_id}/tasks/{task_key}/timeline">;

function percent(share: number): string {
  return `${100 * share}%`;
}

function Concurrency({ pass: { slices, slice_ms } }: { pass: Pass }) {
  const peak = Math.max(1, ...slices.map((slice) => Math.ceil(slice.busy_ms / slice_ms)));
  const hasFailures = slices.some((slice) => slice.failed > 0);
  return (
    <>
      <li>
        <h3>{t.running}</h3>
        <div className="slices" role="img" aria-label={t.runningChart(formatNumber(peak))}>
          {slices.map((slice, at) => (
            <span
              key={at}
              style={{ height: percent(slice.busy_ms / slice_ms / peak) }}
              title={`${formatDuration(at * slice_ms)}: ${formatNumber(slice.busy_ms / slice_ms, 1)}`}
            />
          ))}
        </div>
        <span className="scale muted">
          <span>{peak}</span>
          <span>0</span>
        </span>
      </li>
      {hasFailures && (
        <li>
          <h3>{t.failures}</h3>
          <div className="slices marks bad">
            {slices.map((slice, at) => (
              <span key={at} title={slice.failed > 0 ? formatNumber(slice.failed) : undefined}>
                {slice.failed > 0 && <X aria-hidden />}
              </span>
            ))}
          </div>
          <span className="number">{formatNumber(slices.reduce((sum, slice) => sum + slice.failed, 0))}</span>
        </li>
      )}
      <li>
        <span />
        <div className="axis muted">
          {[0, 1, 2, 3, 4].map((quarter) => (
            <span key={quarter}>{formatDuration((slices.length * slice_ms * quarter) / 4)}</span>
          ))}
        </div>
      </li>
    </>
  );
}

export function Timeline({ run, taskKey, linkTo }: { run: Run; taskKey: string; linkTo: (index: number) => string }) {
  const [given, change] = useAddress();
  const query = useRunPart<MaybePass>(
    run,
    address(taskRoute(run.run_id, taskKey, "timeline"), { repair: given("pass") }),
    2500,
  );
  const contents = (pass: MaybePass) => {
    const longest = "slice_ms" in pass && pass.slowest[0];
    if (!longest) return <Empty icon={ChartNoAxesGantt} title={t.notStarted} />;
    const length = pass.slices.length * pass.slice_ms;
    const passes = pass.repairs.map((number): [string, string] => [
      String(number),
      number === 0 ? t.original : t.repair(number),
    ]);
    return (
      <div className="stack padded timeline">
        <div className="row spread">
          <Facts
            facts={[
              [t.attempts, formatNumber(pass.attempts)],
              [t.median, formatDuration(pass.median_ms)],
              [t.p95, formatDuration(pass.p95_ms)],
              [t.longest, formatSpan(longest)],
            ]}
          />
          {passes.length > 1 && (
            <Segments options={passes} value={String(pass.repair)} onChange={(next) => change({ pass: next })} />
          )}
        </div>
        <ul className="bars">
          <Concurrency pass={pass} />
          <li>
            <h3>{t.slowest}</h3>
          </li>
          {pass.slowest.map((span) => (
            <li key={`${span.index}.${span.attempt_number}`}>
              <Link href={linkTo(span.index)} className="state">
                <StateIcon state={span.state} />
                <span className="unseen">{stateName(span.state)}</span>
                <span className="clip mono">{`#${span.index} ${describeItem(span.input)}`}</span>
              </Link>
              <span className={`track ${toneOf(span.state)}`}>
                <span
                  style={{
                    left: percent((span.start_time - pass.start_time) / length),
                    width: percent((span.end_time - span.start_time) / length),
                  }}
                />
              </span>
              <span className="number">{formatSpan(span)}</span>
            </li>
          ))}
        </ul>
      </div>
    );
  };
  return <Loaded query={query}>{contents}</Loaded>;
}
