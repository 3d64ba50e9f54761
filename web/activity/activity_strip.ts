// Activity over time, above every view. Dragging on it sets the time range.
import { Feed } from "../core/feed";
import { formatDuration, formatValue } from "../core/format";
import { profileMeta, sampleType } from "../core/profile";
import { currentView } from "../core/state";
import { timeRange } from "../core/time_range";
import type { Component } from "../core/view";
import { snap, Surface } from "../widgets/canvas";
import { mix } from "../widgets/colour";
import { d3 } from "../widgets/d3";
import { clamp, h } from "../widgets/dom";
import { themeToken } from "../widgets/theme";
import { AXIS_HEIGHT, paintTimeAxis, type TimeScale } from "../widgets/time_axis";
import { addTimeBrush } from "../widgets/time_brush";
import { hideTooltip } from "../widgets/tooltip";
import "./activity.css";
import {
  ALL_TIMES,
  binStart,
  compareWithRest,
  describeBin,
  onRangeKey,
  recordedTime,
  selectRange,
  type TimeBins,
} from "./time_bins";

const BARS = 500;
const HEADROOM = 5;

/** Censuses have the heap's own strip, except beside the lanes of their event log. */
function hasActivity(): boolean {
  const { has_sample_times: hasTimes, has_tracks: hasTracks } = profileMeta();
  if (["heap", "events"].includes(currentView())) return false;
  return sampleType()?.gauge ? hasTracks && currentView() === "timeline" : hasTimes || hasTracks;
}

export class ActivityStrip implements Component {
  private readonly surface = new Surface((context, _, height) => this.paint(context, height));
  private readonly plot = h(
    "div",
    { className: "activity-plot", tabIndex: 0, role: "group", ariaLabel: "Activity over time" },
    this.surface.canvas,
  );
  private readonly caption = h("span", "muted ellipsis");
  private readonly compare = compareWithRest();
  readonly element = h(
    "div",
    "activity",
    this.plot,
    h("div", "activity-side", this.caption, this.compare.element),
  );
  private readonly feed = new Feed<TimeBins>(this.plot, (bins) => {
    this.bins = bins;
    this.draw();
  });
  private bins?: TimeBins;

  constructor() {
    this.plot.onkeydown = onRangeKey;
    addTimeBrush(this.plot, {
      onDrag: (left, right) => selectRange([this.scale().invert(left), this.scale().invert(right)]),
      onClick: () => selectRange(undefined),
      onHover: (event) => this.hover(event),
    });
  }

  update(): void {
    this.element.hidden = !hasActivity();
    if (this.element.hidden) {
      this.feed.cancel();
      return;
    }
    this.feed.load("activity", { ...ALL_TIMES, bars: BARS });
    this.compare.update();
    this.compare.element.hidden ||= ["heatmap", "timeline"].includes(currentView());
    this.draw();
  }

  private draw(): void {
    const { bins } = this;
    const { start_time: start, end_time: end } = profileMeta();
    const range = timeRange();
    if (range) {
      const length = Math.max(0, Math.min(range[1], end) - Math.max(range[0], start));
      this.caption.textContent = `${formatDuration(length)} of ${formatDuration(recordedTime())}`;
    } else if (bins?.untimed) {
      this.caption.textContent = `${formatValue(bins.untimed, bins)} more has no time`;
    } else this.caption.textContent = "Drag to select a time range";
    this.surface.redraw();
  }

  private scale(): TimeScale {
    const { start_time: start, end_time: end } = profileMeta();
    return d3.scaleLinear(
      [this.bins?.start ?? start, this.bins?.end ?? end],
      [0, this.surface.width],
    );
  }

  private hover(event: MouseEvent | undefined): void {
    const { bins } = this;
    if (!event || !bins) {
      hideTooltip();
      return;
    }
    const time = this.scale().invert(this.surface.point(event)[0]);
    const bin = clamp(Math.floor((time - bins.start) / bins.step), 0, bins.values.length - 1);
    describeBin(event, bins, bin, timeRange() ? "Click to select all of the time" : "");
  }

  private paint(context: CanvasRenderingContext2D, height: number): void {
    const { bins } = this;
    if (!bins) return;
    const x = this.scale();
    const floor = height - AXIS_HEIGHT;
    const before = bins.before_values ?? [];
    const tallest = d3.max([...bins.values, ...before], Math.abs) ?? 0;
    const outline = (values: number[]) => {
      const path = new Path2D();
      path.moveTo(0, floor);
      values.forEach((value, bin) => {
        const top = value
          ? floor - Math.max(1, (Math.abs(value) / tallest) * (floor - HEADROOM))
          : floor;
        path.lineTo(snap(x(binStart(bins, bin))), snap(top));
        path.lineTo(snap(x(binStart(bins, bin + 1))), snap(top));
      });
      path.lineTo(x(binStart(bins, values.length)), floor);
      return path;
    };
    const paintBars = (strength: number) => {
      context.fillStyle = mix(themeToken("surface"), themeToken("heat"), strength);
      context.fill(outline(bins.values));
      context.strokeStyle = mix(themeToken("surface"), themeToken("shrank"), strength);
      if (before.length > 0) context.stroke(outline(before));
    };

    const range = timeRange();
    paintBars(range ? 0.32 : 0.9);
    paintTimeAxis(context, x, floor);
    if (!range) return;
    const [left, right] = range.map((time) => snap(clamp(x(time), 0, this.surface.width - 1)));
    context.fillStyle = themeToken("accent-soft");
    context.fillRect(left, 0, right - left, floor);
    context.fillStyle = themeToken("accent");
    context.fillRect(left, 0, 1, floor);
    context.fillRect(right, 0, 1, floor);
    context.beginPath();
    context.rect(left + 1, 0, Math.max(0, right - left - 1), floor);
    context.clip();
    paintBars(0.9);
  }
}
