import type { ScaleLinear } from "d3";
import { snap } from "./canvas";
import { d3 } from "./d3";
import { clamp } from "./dom";
import { themeToken } from "./theme";

/** From nanoseconds to pixels. */
export type TimeScale = ScaleLinear<number, number>;

export const AXIS_HEIGHT = 22;
const TICK_SPACING = 100;
const CLOCK_FROM = 3600e9;

/** Round times, with labels that share one unit and tell neighbours apart. */
export function timeTicks(x: TimeScale): [time: number, label: string][] {
  const [start, end] = x.domain();
  const count = Math.max(2, (x(end) - x(start)) / TICK_SPACING);
  if (end - start >= CLOCK_FROM) {
    const clock = d3.scaleUtc([start / 1e6, end / 1e6], [0, 1]);
    return clock.ticks(count).map((date) => [+date * 1e6, formatClock(+date / 1e3)]);
  }
  const [size, unit] = end >= 1e9 ? [1e9, "s"] : end >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
  const places = clamp(d3.precisionFixed(d3.tickStep(start, end, count) / size) || 0, 0, 9);
  return x.ticks(count).map((time) => [time, time ? (time / size).toFixed(places) + unit : "0"]);
}

/** "1:05:00" */
function formatClock(seconds: number): string {
  const two = (part: number) => String(Math.floor(part) % 60).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

/** A line at `top`, with ticks and labels in the `AXIS_HEIGHT` below it, except where `covered`. */
export function paintTimeAxis(
  context: CanvasRenderingContext2D,
  x: TimeScale,
  top: number,
  covered: [left: number, right: number][] = [],
  ticks = timeTicks(x),
): void {
  const [left, right] = x.range();
  context.save();
  context.fillStyle = themeToken("line-strong");
  context.fillRect(left, snap(top), right - left, 1);
  for (const [time] of ticks) context.fillRect(snap(Math.min(x(time), right - 1)), top, 1, 5);
  context.fillStyle = themeToken("muted");
  context.textAlign = "center";
  for (const [time, label] of ticks) {
    const half = context.measureText(label).width / 2;
    const middle = clamp(x(time), left + half, right - half);
    if (covered.some(([from, to]) => middle + half > from && middle - half < to)) continue;
    context.fillText(label, middle, top + 13);
  }
  context.restore();
}
