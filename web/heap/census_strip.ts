// Above each view of a gauge: which census it shows, among all of them.
import type { Totals } from "../core/api";
import { Feed } from "../core/feed";
import { formatCount, formatDuration, formatValue } from "../core/format";
import { option, optionChange, profileMeta, sampleType } from "../core/profile";
import { currentView } from "../core/state";
import { formatSeconds, timeRange } from "../core/time_range";
import type { Component } from "../core/view";
import { snap, Surface } from "../widgets/canvas";
import { button, iconButton } from "../widgets/controls";
import { d3 } from "../widgets/d3";
import { fill, h } from "../widgets/dom";
import { themeToken } from "../widgets/theme";
import type { TimeScale } from "../widgets/time_axis";
import { addTimeBrush } from "../widgets/time_brush";
import { hideTooltip, showTooltip } from "../widgets/tooltip";
import { currentProfile } from "../workspace/workspace";
import {
  aroundCensuses,
  compareCensus,
  followLatestCensus,
  gaugeChange,
  holdPicks,
  nearestPoint,
  pickCensus,
  pickedTime,
  stepCensus,
  zoomTo,
  type CensusesInUse,
} from "./censuses";
import "./heap.css";
import { fillTotals } from "./heap_annotations";
import { hasCensuses, type HeapReply } from "./heap_reply";

/** They show a stretch of time, whatever the sample type. */
const VIEWS_WITH_NO_CENSUS = ["events", "timeline", "symbols"];
const INSET = 3;

export class CensusStrip implements Component {
  private readonly caption = h("div", { className: "census-caption", role: "status" });
  private readonly overview = h("div", { className: "census-overview" });
  private readonly largest = button("Largest", () => pickCensus(), "Back to the largest census");
  private readonly latest = button("Latest", followLatestCensus, "Always show the last census");
  private readonly surface = new Surface((context, _, height) => this.paint(context, height));
  readonly element = h(
    "div",
    { className: "census-strip", role: "group", ariaLabel: "Census", hidden: true },
    iconButton("chevron", "Previous census", () => this.step(-1)),
    iconButton("chevron", "Next census", () => this.step(1)),
    this.caption,
    this.overview,
    this.largest,
    this.latest,
  );
  private readonly seriesFeed = new Feed<HeapReply>(this.overview, (reply) => {
    this.series = reply;
    this.draw();
  });
  private readonly inUseFeed = new Feed<Totals>(this.caption, (totals) => {
    this.inUse = totals;
    this.draw();
    if (currentProfile()?.live) holdPicks(totals);
  });
  private series?: HeapReply;
  private inUse: CensusesInUse = {};

  constructor() {
    this.overview.append(this.surface.canvas);
    addTimeBrush(this.overview, {
      onHover: (event) => this.hover(event),
      onClick: (event) => this.onClick(event),
      onDrag: (left, right) => {
        const x = this.scale();
        if (this.series)
          zoomTo(aroundCensuses(this.series.censuses, [x.invert(left), x.invert(right)]));
      },
    });
  }

  update(): void {
    const isOfCensus =
      currentView() === "heap"
        ? hasCensuses(profileMeta())
        : hasCensuses(profileMeta()) &&
          sampleType()?.gauge &&
          !VIEWS_WITH_NO_CENSUS.includes(currentView());
    this.element.hidden = !isOfCensus;
    if (!isOfCensus) return;
    const unset = ["t", "census", "base_census", "swap", "band_order", "chart_style"].flatMap(
      (name) => Object.entries(optionChange(name, [])),
    );
    this.seriesFeed.load("heap", { ...Object.fromEntries(unset), bands: 1, limit: 0 });
    this.inUseFeed.load("totals", gaugeChange());
    this.draw();
    if (currentProfile()?.live) holdPicks(this.inUse);
  }

  private draw(): void {
    const { census, base_census: base } = this.inUse;
    const rank = whyChosen(this.series?.census_count ?? profileMeta().census_count);
    const times = [base, census].flatMap((at) =>
      at ? [formatSeconds(toMicroseconds(at.time))] : [],
    );
    const title = census ? `${base ? "Censuses" : "Census at"} ${times.join(" → ")}` : "No census";
    fill(this.caption, h("strong", "", title), census && h("span", "muted", ` ${rank}`));
    this.largest.disabled = !option("census") && !option("base_census");
    this.latest.disabled = option("census") === "latest";
    this.surface.redraw();
  }

  private scale(): TimeScale {
    const [first = 0, last = 0] = d3.extent(this.series?.censuses.time ?? []);
    return d3.scaleLinear([first, last], [INSET, this.surface.width - INSET]).clamp(true);
  }

  private paint(context: CanvasRenderingContext2D, height: number): void {
    if (!this.series) return;
    const { censuses } = this.series;
    const x = this.scale();
    const y = d3.scaleLinear([0, d3.max(censuses.total) || 1], [height, INSET]);
    context.fillStyle = themeToken("line-strong");
    fillTotals(context, censuses, x, y);

    const range = timeRange()?.map((end) => x(Math.min(end, x.domain()[1])));
    context.fillStyle = themeToken("accent");
    context.globalAlpha = 0.18;
    if (range) context.fillRect(range[0], 0, Math.max(1, range[1] - range[0]), height);
    context.globalAlpha = 1;
    for (const at of [this.inUse.base_census, this.inUse.census]) {
      context.fillStyle = themeToken(at === this.inUse.census ? "accent" : "muted");
      if (at) context.fillRect(snap(x(at.time) - 1), 0, 2, height);
    }
  }

  private censusAt(event: MouseEvent): { time: number; total: number } | undefined {
    if (!this.series) return undefined;
    const { censuses } = this.series;
    const point = nearestPoint(censuses, this.scale().invert(this.surface.point(event)[0]));
    if (point === undefined || censuses.failed[point]) return undefined;
    return { time: censuses.time[point], total: censuses.total[point] };
  }

  private hover(event?: MouseEvent): void {
    const census = event && this.censusAt(event);
    if (!event || !census || !this.series) {
      hideTooltip();
      return;
    }
    const title = `${formatValue(census.total, this.series)} at ${formatDuration(census.time)}`;
    showTooltip(event, title, [], "Click to pick, Shift-click to compare, drag to choose a range");
  }

  private onClick(event: MouseEvent): void {
    const time = this.censusAt(event)?.time;
    if (time === undefined) return;
    if (event.shiftKey) compareCensus(time, this.inUse);
    else pickCensus(time);
  }

  private step(by: 1 | -1): void {
    if (this.series) stepCensus(by, this.series.censuses, this.inUse);
  }
}

function whyChosen(count: number): string {
  if (count === 1) return "the only one";
  const isLatest = option("census") === "latest";
  const isDropped = (pickedTime() ?? Infinity) < profileMeta().start_time;
  if (option("census") && !isLatest && !isDropped) return `picked from ${formatCount(count)}`;
  const among = timeRange() ? "in the range" : `of ${formatCount(count)}`;
  return `the ${isLatest ? "latest" : "largest"} ${among}`;
}

function toMicroseconds(time: number): number {
  return Math.round(time / 1000) * 1000;
}
