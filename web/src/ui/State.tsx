import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CirclePause,
  CircleX,
  ClockAlert,
  LoaderCircle,
  type LucideIcon,
  RotateCw,
  TriangleAlert,
} from "lucide-react";
import { createContext, use } from "react";
import { defineWords, wordFor } from "./words";

const names = defineWords({
  SUCCESS: ["Succeeded", "成功"],
  SUCCESS_WITH_FAILURES: ["Succeeded with failures", "成功（一部失敗）"],
  FAILED: ["Failed", "失敗"],
  TIMEDOUT: ["Timed out", "タイムアウト"],
  CANCELED: ["Cancelled", "キャンセル済み"],
  RUNNING: ["Running", "実行中"],
  TERMINATING: ["Stopping", "停止中"],
  PENDING: ["Queued", "待機中"],
  QUEUED: ["Queued", "待機中"],
  BLOCKED: ["Waiting", "依存先を待機中"],
  WAITING_FOR_RETRY: ["Waiting to retry", "再試行待ち"],
  INTERRUPTED: ["Interrupted", "中断"],
  EXCLUDED: ["Excluded", "対象外"],
  DISABLED: ["Disabled", "無効"],
  UPSTREAM_FAILED: ["Upstream failed", "上流が失敗"],
  UPSTREAM_CANCELED: ["Upstream cancelled", "上流がキャンセル"],
  MAXIMUM_CONCURRENT_RUNS_REACHED: ["Skipped", "スキップ"],
});

// Each colour comes with a shape of its own.
const looks: Record<string, [tone: string, icon: LucideIcon]> = {
  SUCCESS: ["good", CircleCheck],
  SUCCESS_WITH_FAILURES: ["warn", TriangleAlert],
  FAILED: ["bad", CircleX],
  TIMEDOUT: ["bad", ClockAlert],
  CANCELED: ["idle", Ban],
  RUNNING: ["live", LoaderCircle],
  TERMINATING: ["warn", LoaderCircle],
  PENDING: ["idle", CircleDashed],
  QUEUED: ["idle", CircleDashed],
  BLOCKED: ["idle", CircleDashed],
  WAITING_FOR_RETRY: ["warn", RotateCw],
  INTERRUPTED: ["warn", CirclePause],
};

export function stateName(state: string): string {
  return wordFor(names, state);
}

export function toneOf(state: string): string {
  return looks[state]?.[0] ?? "idle";
}

export function StateIcon({ state }: { state: string }) {
  const Icon = looks[state]?.[1] ?? CircleMinus;
  return <Icon aria-hidden className={`toned ${toneOf(state)} ${Icon === LoaderCircle ? "spin" : ""}`} />;
}

/** Inside an interrupted run, nothing is really running. */
export const IsInterrupted = createContext(false);

export function State({ state: stored, pill }: { state: string; pill?: boolean }) {
  const state = use(IsInterrupted) && stored === "RUNNING" ? "INTERRUPTED" : stored;
  return (
    <span className={`state ${toneOf(state)} ${pill ? "pill" : ""}`}>
      <StateIcon state={state} />
      {stateName(state)}
    </span>
  );
}

export function StateOptions({ states }: { states: string[] }) {
  return states.map((state) => (
    <option key={state} value={state}>
      {stateName(state)}
    </option>
  ));
}
