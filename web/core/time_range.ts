// The time range in force: the parameter `t`, as numbers.
import { option, optionChange } from "./profile";
import type { Changes } from "./state";

/** Nanoseconds from the profile's start. The end is outside it, and may be Infinity. */
export type TimeRange = [start: number, end: number];

const UNITS: [RegExp, number][] = [
  [/^n/, 1],
  [/^([uµμ]|mic)/, 1e3],
  [/^(ms|mil)/, 1e6],
  [/^m/, 60e9],
  [/^h/, 3600e9],
];

/** "1.5", "300ms". The engine reports what is no time. */
export function parseTime(text: string): number | undefined {
  const [, digits, unit = ""] = /^\s*(.*[\d.])\s*(\D*)$/.exec(text.toLowerCase()) ?? [];
  const time = Number(digits) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? 1e9);
  return Number.isNaN(time) ? undefined : Math.round(time);
}

/** Missing while all of the time is selected. */
export function timeRange(): TimeRange | undefined {
  if (!option("t")) return undefined;
  const [start = "", end = ""] = option("t").split(":");
  return [parseTime(start) ?? 0, parseTime(end) ?? Infinity];
}

/** Exact, and as parameters take it: "0.329398s". */
export function formatSeconds(time: number): string {
  return `${(time / 1e9).toFixed(9).replace(/\.?0+$/, "")}s`;
}

/** Selects the range, rounded outwards to as few digits as a screen can tell apart. */
export function rangeChange(range: TimeRange | undefined): Changes {
  if (!range) return { ...optionChange("t", []), ...optionChange("compare_range", []) };
  const [start, end] = range;
  const length = Number.isFinite(end) ? end - start : start;
  const step = 10 ** Math.max(0, Math.floor(Math.log10(length / 500)));
  return exactRangeChange([Math.floor(start / step) * step, Math.ceil(end / step) * step]);
}

export function exactRangeChange([start, end]: TimeRange): Changes {
  const to = Number.isFinite(end) ? formatSeconds(end) : "";
  return { t: `${formatSeconds(Math.max(0, start))}:${to}` };
}
