import { Value } from "../ui/Value";
import type { Point } from "./points";
import { t } from "./words";

/** A bar for each row, from zero. */
export function Bars({ points }: { points: Point[] }) {
  const sizes = points.map(({ y = 0 }) => y);
  const low = Math.min(0, ...sizes);
  const range = Math.max(0, ...sizes) - low || 1;
  const share = (size: number) => `${(100 * size) / range}%`;
  return (
    <ul className="bars" aria-label={t.chart}>
      {points.map(({ label, text, y }, at) => (
        <li key={at}>
          <span className="clip">
            <Value text={label} />
          </span>
          <span className="track">
            {y !== undefined && <span style={{ left: share(Math.min(y, 0) - low), width: share(Math.abs(y)) }} />}
          </span>
          <span className="number mono">
            <Value text={text} />
          </span>
        </li>
      ))}
    </ul>
  );
}
