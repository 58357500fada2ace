import { describeValues } from "../api/json";
import { formatNumber } from "../ui/format";
import { Value } from "../ui/Value";
import type { Point } from "./points";

/** Round numbers that span the values, from the highest. */
function ticksFor(values: number[]): number[] {
  const [low, high] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const rough = (high - low || Math.abs(high) || 1) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10);
  const first = Math.floor(low / step);
  const steps = Math.max(Math.ceil(high / step) - first, 1);
  return Array.from({ length: steps + 1 }, (_, at) => Number(((first + steps - at) * step).toPrecision(15)));
}

/** From one value to another, as 0 to 100. */
function scale(from = 0, to = 0) {
  return (value: number) => (from === to ? 50 : (100 * (value - from)) / (to - from));
}

/** A row without a value leaves a gap. */
export function Line({ points: given, name }: { points: Point[]; name: string }) {
  const points = given.toSorted((one, other) => one.x - other.x);
  const ticks = ticksFor(points.flatMap(({ y }) => y ?? []));
  const across = scale(points[0]?.x, points.at(-1)?.x);
  const down = scale(ticks[0], ticks.at(-1));
  const path = points.map(({ x, y }, at) =>
    y === undefined ? "" : `${points[at - 1]?.y === undefined ? "M" : "L"}${across(x)} ${down(y)}`,
  );
  return (
    <div className="line-chart" role="img" aria-label={name}>
      <div className="ticks">
        {ticks.map((tick, at) => (
          <span key={at}>{formatNumber(tick, 15)}</span>
        ))}
      </div>
      <svg>
        <svg viewBox="0 0 100 100" preserveAspectRatio="none">
          <path className="rules" d={ticks.map((tick) => `M0 ${down(tick)}H100`).join("")} />
          <path className="course" d={path.join("")} />
        </svg>
        {points.map(
          ({ label, text, x, y }, at) =>
            y !== undefined && (
              <circle key={at} cx={`${across(x)}%`} cy={`${down(y)}%`} r={points.length > 60 ? 1.5 : 3.5}>
                <title>{describeValues([label, text])}</title>
              </circle>
            ),
        )}
      </svg>
      <div className="ends">
        {[...new Set([points[0], points.at(-1)])].map((point, at) => (
          <span key={at} className="clip">
            <Value text={point?.label} />
          </span>
        ))}
      </div>
    </div>
  );
}
