// The replies of `activity` and `heatmap`, and what both pictures do with a range of time.
import type { Meta, SampleType, Scale } from "../core/api";
import { formatComparison, formatValue } from "../core/format";
import { isOn, optionChange, profileMeta } from "../core/profile";
import { navigate, type Changes } from "../core/state";
import {
  exactRangeChange,
  formatSeconds,
  rangeChange,
  timeRange,
  type TimeRange,
} from "../core/time_range";
import type { Component } from "../core/view";
import { button } from "../widgets/controls";
import { clamp, handleKey } from "../widgets/dom";
import { showTooltip } from "../widgets/tooltip";

export interface TimeBins extends Scale {
  type: string;
  /** Of the first bin. */
  start: number;
  end: number;
  step: number;
  values: number[];
  before_values?: number[];
  untimed: number;
}

/** The pictures show all of the time, so a new range need not ask for them again. */
export const ALL_TIMES: Changes = { t: "", compare_range: null };

export function isTimedCounter({ gauge, timed }: SampleType): boolean {
  return timed && !gauge;
}

export function hasTimedSamples(meta: Meta): boolean {
  return meta.sample_types.some(isTimedCounter);
}

/** The length of the time axis. */
export function recordedTime(): number {
  return profileMeta().end_time - profileMeta().start_time;
}

export function binStart({ start, step }: TimeBins, bin: number): number {
  return start + bin * step;
}

/** The timeline's zoom belongs to the range that it was made in. */
export function selectRange(range: TimeRange | undefined): void {
  navigate({ ...rangeChange(range), window: null });
}

/** Exactly the bins from one to the other, in either order. */
export function selectBins(bins: TimeBins, from: number, to: number): void {
  const range: TimeRange = [
    binStart(bins, Math.min(from, to)),
    binStart(bins, Math.max(from, to) + 1),
  ];
  navigate({ ...exactRangeChange(range), window: null });
}

/** The first and last of the bins that the time range touches. */
export function selectedBins(bins: TimeBins): [number, number] | undefined {
  const range = timeRange();
  if (!range) return undefined;
  const [from, to] = range.map((time) => (time - bins.start) / bins.step);
  return [Math.max(0, Math.floor(from)), Math.min(bins.values.length, Math.ceil(to)) - 1];
}

export function describeBin(event: MouseEvent, bins: TimeBins, bin: number, hint: string): void {
  const value = bins.before_values
    ? formatComparison(bins.before_values[bin], bins.values[bin], bins)
    : formatValue(bins.values[bin], bins);
  const title = `${formatSeconds(binStart(bins, bin))} – ${formatSeconds(binStart(bins, bin + 1))}`;
  showTooltip(event, title, [[bins.type, value]], hint);
}

/** The arrows move the range by its own length. With none, they take the first or last tenth. */
export function onRangeKey(event: KeyboardEvent): void {
  const { start_time: first, end_time: last } = profileMeta();
  const move = (direction: number) => () => {
    const tenth = Math.ceil(recordedTime() / 10);
    const [start, end] =
      timeRange() ?? (direction > 0 ? [first - tenth, first] : [last, last + tenth]);
    const length = (Number.isFinite(end) ? end : last) - start;
    const from = clamp(start + direction * length, first, Math.max(first, last - length));
    selectRange([from, from + length]);
  };
  handleKey(event, {
    ArrowLeft: move(-1),
    ArrowRight: move(1),
    Backspace: () => selectRange(undefined),
  });
}

/** Also scales the two sides alike, since the rest is mostly far longer. */
export function compareWithRest(): Component {
  const toggle = () => {
    const value = isOn("compare_range") ? [] : ["t"];
    navigate({ ...optionChange("compare_range", value), ...optionChange("norm", value) });
  };
  const element = button("Compare with the rest", toggle, "What is different in this range?");
  return {
    element,
    update() {
      element.hidden = profileMeta().is_comparison;
      element.disabled = !timeRange();
      element.ariaPressed = String(isOn("compare_range"));
    },
  };
}
