// The replies of `activity` and `heatmap`, and what both pictures do with a range of time.
import type { Meta, Scale } from "../core/api";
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
  end: number;
  step: number;
  values: number[];
  before_values?: number[];
  untimed: number;
}

/** The pictures show all of the time, so a new range need not ask for them again. */
export const ALL_TIMES: Changes = { t: "", compare_range: null };

export function hasTimedSamples(meta: Meta): boolean {
  return meta.has_sample_times && meta.sample_types.some(({ gauge }) => !gauge);
}

/** The timeline's zoom belongs to the range that it was made in. */
export function selectRange(range: TimeRange | undefined): void {
  navigate({ ...rangeChange(range), window: null });
}

/** Exactly the bins from one to the other, in either order. */
export function selectBins(bins: TimeBins, from: number, to: number): void {
  const range: TimeRange = [Math.min(from, to) * bins.step, (Math.max(from, to) + 1) * bins.step];
  navigate({ ...exactRangeChange(range), window: null });
}

/** The first and last of the bins that the time range touches. */
export function selectedBins(bins: TimeBins): [number, number] | undefined {
  const range = timeRange();
  if (!range) return undefined;
  const last = Math.min(bins.values.length, Math.ceil(range[1] / bins.step)) - 1;
  return [Math.floor(range[0] / bins.step), last];
}

export function describeBin(event: MouseEvent, bins: TimeBins, bin: number, hint: string): void {
  const value = bins.before_values
    ? formatComparison(bins.before_values[bin], bins.values[bin], bins)
    : formatValue(bins.values[bin], bins);
  const title = `${formatSeconds(bin * bins.step)} – ${formatSeconds((bin + 1) * bins.step)}`;
  showTooltip(event, title, [[bins.type, value]], hint);
}

/** The arrows move the range by its own length. With none, they take the first or last tenth. */
export function onRangeKey(event: KeyboardEvent): void {
  const whole = profileMeta().end_time;
  const move = (direction: number) => () => {
    const tenth = Math.ceil(whole / 10);
    const [start, end] = timeRange() ?? (direction > 0 ? [-tenth, 0] : [whole, whole + tenth]);
    const length = (Number.isFinite(end) ? end : whole) - start;
    const from = clamp(start + direction * length, 0, Math.max(0, whole - length));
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
