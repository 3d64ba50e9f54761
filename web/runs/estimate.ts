// A change between two sets of runs, and how sure it is. docs/comparing.md says what the fields mean.
import type { Scale } from "../core/api";
import { formatValue } from "../core/format";
import { h } from "../widgets/dom";
import "./runs.css";

/** null where the runs give no bound. */
export interface Estimate {
  margin: number | null;
  percent_low: number | null;
  percent_high: number | null;
  noise: boolean;
}

/** Of the total. `before` and `after` count the runs. */
export interface RunStatistics extends Estimate {
  before: number;
  after: number;
  per_operation: boolean;
}

/** Takes the colour out of the changes in an element. */
export function noiseClass(isNoise: boolean | undefined): string {
  return isNoise ? "is-noise" : "";
}

/** "±12ms" */
export function formatMargin(margin: number | null, scale: Scale): string {
  return `±${margin === null ? "∞" : formatValue(margin, scale)}`;
}

function formatBound(percent: number): string {
  return `${percent > 0 ? "+" : ""}${percent.toFixed(Math.abs(percent) < 10 ? 1 : 0)}%`;
}

/** "+9.8% to +20%", or the margin where the base is too uncertain for percentages. */
export function formatInterval(estimate: Partial<Estimate>, scale: Scale): string {
  const { percent_low: low = null, percent_high: high = null, margin = null } = estimate;
  if (low === null || high === null) return formatMargin(margin, scale);
  return `${formatBound(low)} to ${formatBound(high)}`;
}

/** What follows the totals of a comparison of runs. */
export function totalInterval(runs: RunStatistics, scale: Scale): HTMLElement {
  const means = `Means of ${runs.before} runs before and ${runs.after} after`;
  const title = `${means}, with the change's 95% interval`;
  const text = `${runs.per_operation ? " per op," : ""} ${formatInterval(runs, scale)}`;
  return h("span", { className: "muted", title }, text);
}
