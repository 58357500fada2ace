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

const CLOCK = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" } as const;
const DAY = { month: "short", day: "numeric" } as const;

function formatInstant(time: number, parts: Intl.DateTimeFormatOptions): string {
  const key = JSON.stringify([locale(), parts]);
  const format = timeFormats.get(key) ?? new Intl.DateTimeFormat(locale(), parts);
  timeFormats.set(key, format);
  return format.format(time);
}

export function formatTime(time: number | null | undefined): string {
  if (!time) return "–";
  const year = new Date(time).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return formatInstant(time, { year, ...DAY, ...CLOCK });
}

export function formatDay(time: number): string {
  return time ? formatInstant(time, DAY) : "–";
}

export function formatClock(time: number | null): string {
  return time ? formatInstant(time, CLOCK) : "–";
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}${units.ms}`;
  if (ms < 60_000) return formatNumber(ms / 1000, 1) + units.s;
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 60) return `${minutes}${units.min} ${Math.floor(ms / 1000) % 60}${units.s}`;
  return `${Math.floor(minutes / 60)}${units.h} ${minutes % 60}${units.min}`;
}

interface Span {
  start_time: number | null;
  end_time: number | null;
  idle_duration?: number;
}

/** Up to now, if it has not ended. A run's time between its repairs does not count. */
export function formatSpan({ start_time, end_time, idle_duration = 0 }: Span): string {
  return start_time ? formatDuration(Math.max((end_time || Date.now()) - start_time - idle_duration, 0)) : "–";
}
