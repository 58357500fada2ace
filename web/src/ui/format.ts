import { preferences } from "../shell/preferences";
import { defineWords } from "./words";

const units = defineWords({ ms: [" ms", "ミリ秒"], s: [" s", "秒"], min: [" min", "分"], h: [" h", "時間"] });

// With the browser's region, so that dates come in the order that the reader expects.
function locale(): string {
  const { language } = preferences();
  return navigator.languages.find((tag) => tag.startsWith(language) && !tag.includes("@")) ?? language;
}

const timeFormats = new Map<string, Intl.DateTimeFormat>();

export function formatNumber(value: number, decimals = 0): string {
  return value.toLocaleString(locale(), { maximumFractionDigits: decimals });
}

export function counted(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function formatInstant(time: number, date: Intl.DateTimeFormatOptions): string {
  const key = JSON.stringify([locale(), date]);
  const clock = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" } as const;
  const format = timeFormats.get(key) ?? new Intl.DateTimeFormat(locale(), { ...date, ...clock });
  timeFormats.set(key, format);
  return format.format(time);
}

export function formatTime(time: number | null | undefined): string {
  if (!time) return "–";
  const year = new Date(time).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return formatInstant(time, { year, month: "short", day: "numeric" });
}

export function formatClock(time: number | null): string {
  return time ? formatInstant(time, {}) : "–";
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}${units.ms}`;
  if (ms < 60_000) return formatNumber(ms / 1000, 1) + units.s;
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 60) return `${minutes}${units.min} ${Math.floor(ms / 1000) % 60}${units.s}`;
  return `${Math.floor(minutes / 60)}${units.h} ${minutes % 60}${units.min}`;
}

/** Up to now, if it has not ended. */
export function formatSpan({ start_time, end_time }: { start_time: number | null; end_time: number | null }): string {
  return start_time ? formatDuration(Math.max((end_time || Date.now()) - start_time, 0)) : "–";
}
