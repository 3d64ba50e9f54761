// A store's total over time, as bars on which stretches can be marked.
import { formatValue } from "../core/format";
import { d3 } from "../widgets/d3";
import { clamp, fill, h, svg } from "../widgets/dom";
import { addTimeBrush } from "../widgets/time_brush";
import { hideTooltip, showTooltip } from "../widgets/tooltip";
import { formatInstant, type StoreTotals, type Stretch } from "./store_api";

const TICK_SPACING = 110;

export class TotalsChart {
  private readonly picture = h("div", "store-picture");
  private readonly marks = h("div");
  readonly element = h(
    "div",
    { className: "store-chart", role: "img", ariaLabel: "The total over time" },
    this.picture,
    this.marks,
  );
  private totals?: StoreTotals;

  constructor(onDrag: (stretch: Stretch) => void) {
    addTimeBrush(this.element, {
      onDrag: (left, right) => {
        if (!this.totals) return;
        const { from, step } = this.totals;
        onDrag([from + this.stepAt(left) * step, from + (this.stepAt(right) + 1) * step]);
      },
      onHover: (event) => this.hover(event),
    });
  }

  show(totals?: StoreTotals): void {
    this.totals = totals;
    this.element.hidden = !totals;
    fill(this.marks);
    if (!totals) return;
    const highest = d3.max(totals.values) || 1;
    const bars = totals.values.map(
      (value, at) => `M${at + 0.08} 1h0.84v${-Math.max(value / highest, value && 0.02)}h-0.84z`,
    );
    const frame = { viewBox: `0 0 ${bars.length} 1`, preserveAspectRatio: "none" };
    const x = percentScale(totals);
    const ticks = x.ticks(Math.max(2, this.element.clientWidth / TICK_SPACING)).map((time) => {
      const tick = h("span", "store-tick", formatTick(time));
      tick.style.left = `${x(time)}%`;
      return tick;
    });
    const scale = `Highest: ${formatTotal(highest, totals)} in ${formatStep(totals.step)}. Times are UTC.`;
    fill(
      this.picture,
      h("span", "store-scale", scale),
      svg("svg", frame, svg("path", { d: bars.join("") })),
      ...ticks,
    );
  }

  /** Two stretches are the sides of a comparison, the base first. */
  mark(stretches: Stretch[]): void {
    if (!this.totals) return;
    const x = percentScale(this.totals);
    const bands = stretches.map(([from, until], at) => {
      const name = stretches.length > 1 && ["Before", "After"][at];
      const band = h("div", "time-brush store-mark", name);
      band.style.left = `${x(from)}%`;
      band.style.width = `${x(until) - x(from)}%`;
      return band;
    });
    fill(this.marks, ...bands);
  }

  private stepAt(x: number): number {
    const count = this.totals?.values.length ?? 1;
    return clamp(Math.floor((x / this.element.clientWidth) * count), 0, count - 1);
  }

  private hover(event?: MouseEvent): void {
    const { totals } = this;
    if (!event || !totals) {
      hideTooltip();
      return;
    }
    const at = this.stepAt(event.clientX - this.element.getBoundingClientRect().left);
    showTooltip(event, formatInstant(totals.from + at * totals.step), [
      [`In ${formatStep(totals.step)}`, formatTotal(totals.values[at], totals)],
    ]);
  }
}

function percentScale({ from, step, values }: StoreTotals) {
  return d3.scaleUtc([from, from + step * values.length], [0, 100]);
}

function formatTotal(value: number, { unit }: StoreTotals): string {
  return formatValue(value, { unit, decimals: 0 });
}

function formatStep(step: number): string {
  const minutes = step / 60_000;
  return minutes < 1 ? `${step / 1000} s` : minutes < 60 ? `${minutes} min` : `${minutes / 60} h`;
}

function formatTick(time: Date): string {
  const form = +d3.utcDay(time) === +time ? "%b %-d" : time.getUTCSeconds() ? "%H:%M:%S" : "%H:%M";
  return d3.utcFormat(form)(time);
}
