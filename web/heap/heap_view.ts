// A heap over time: the chart and its legend, above the table of bands or the census's flame graph.
import { canvasPng, download, exported } from "../core/download";
import { Feed } from "../core/feed";
import { formatCount, formatPlural } from "../core/format";
import { isOn, option, optionValues, profileMeta, setOption } from "../core/profile";
import { currentSearch } from "../core/search";
import { navigate, notifyStateChange, parameter } from "../core/state";
import { timeRange } from "../core/time_range";
import type { Component, View, ViewMatches } from "../core/view";
import { FlameGraph } from "../flame/flame_graph";
import { button, selectControl, viewBar } from "../widgets/controls";
import { emptyMessage, h } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { segments } from "../widgets/segments";
import { split } from "../widgets/split";
import { currentProfile } from "../workspace/workspace";
import { bandMatches, onBandKey, selectedBand } from "./band_actions";
import { BandColours } from "./band_colours";
import { BandTable, orderChange } from "./band_table";
import { gaugeChange, zoomTo } from "./censuses";
import "./heap.css";
import { HeapChart } from "./heap_chart";
import { styleHasReadings } from "./heap_layout";
import { hasCensuses, type HeapReply } from "./heap_reply";
import { Legend } from "./legend";

const STYLES: [string, string][] = [
  ["area", "Area"],
  ["normalized", "Normalized"],
  ["stream", "Stream"],
  ["lines", "Lines"],
];
const ORDERS = ["size", "variation", "growth", "name"];
const BAND_COUNTS = [5, 10, 15, 25, 50, 0];
const PANES: [string, string][] = [
  ["", "Bands"],
  ["flame", "Flame graph of the census"],
];

const chartStyle = () => option("chart_style") || "area";

export class HeapView implements View {
  readonly element: HTMLElement;
  private readonly colours = new BandColours();
  private readonly chart: HeapChart = new HeapChart({
    colours: this.colours,
    isFound: ({ name }) => this.found?.has(name) ?? true,
    onHover: (point, band) => this.legend.hover(point, band),
    onPaint: () => {
      this.legend.refresh();
      this.table.recolour();
    },
  });
  private readonly legend: Legend = new Legend(this.colours, (name) => this.chart.highlight(name));
  private readonly table = new BandTable(this.colours, (rows, count) => {
    this.found = currentSearch().terms.q ? new Set(rows.map(({ name }) => name)) : undefined;
    this.rowCount.textContent = formatPlural(count, this.found ? "matching band" : "band");
    this.foundCount = count;
    notifyStateChange(); // the search box counts them too
  });
  private readonly flame = new FlameGraph({ changes: gaugeChange });
  private readonly order = selectControl(
    "band_order",
    "Band order",
    () => ORDERS.map((order) => [order, `By ${order}`]),
    () => option("band_order") || (this.reply?.order ?? ""),
  );
  private readonly bandControls = [
    segments("Chart style", STYLES, chartStyle, (style) => setOption("chart_style", style)),
    this.order,
    selectControl("bands", "Bands to chart", bandCounts),
  ];
  private readonly readings = layerSwitch("no_readings", "Heap size", "Heap size and live bytes");
  private readonly markers = layerSwitch("no_markers", "Markers", "The program's markers");
  private readonly panes = segments(
    "Below the chart",
    PANES,
    () => parameter("pane"),
    (pane) => navigate({ pane: pane || null }),
  );
  private readonly summary = h("span", "heap-summary muted ellipsis");
  private readonly rowCount = h("span", "heap-band-count muted");
  private readonly resetZoom = button("Reset zoom", () => zoomTo(undefined));
  private readonly nothing = emptyMessage();
  private readonly stage = h("div", "panel heap-stage");
  private readonly below = h("div", "panel");
  private readonly feed = new Feed<HeapReply>(this.stage, (reply) => {
    this.reply = reply;
    this.colours.assign(reply.bands);
    this.draw();
  });
  private reply?: HeapReply;
  /** The bands that the search finds. */
  private found?: Set<string>;
  private foundCount = 0;

  constructor() {
    const controls = [...this.bandControls, this.readings, this.markers].map(
      (part) => part.element,
    );
    const bar = viewBar(...controls, this.resetZoom, h("span", "spacer"), this.summary);
    const order = this.order.element as HTMLSelectElement;
    order.onchange = () => navigate(orderChange(order.value));
    this.stage.append(
      split(this.chart.element, this.legend.element, {
        name: "legend",
        direction: "row",
        size: "clamp(220px, 23%, 420px)",
      }),
      this.nothing,
    );
    for (const { element } of [this.chart, this.legend, this.table]) {
      element.addEventListener("keydown", (event) => onBandKey(event, this.reply?.bands ?? []));
    }
    this.below.append(
      viewBar(this.panes.element, this.rowCount, this.flame.breadcrumbs),
      this.table.element,
      this.flame.element,
    );
    this.element = split(h("div", "panel", bar, this.stage), this.below, {
      name: "band table",
      direction: "column",
      size: "34%",
    });
  }

  update(): void {
    const hasBands = hasCensuses(profileMeta());
    const showsFlame = parameter("pane") === "flame";
    this.feed.load("heap", { band: selectedBand() || null, chart_style: null, limit: 0 });
    this.below.hidden = !hasBands;
    for (const { element } of this.bandControls) element.hidden = !hasBands;
    this.table.element.hidden = this.rowCount.hidden = showsFlame;
    this.flame.element.hidden = this.flame.breadcrumbs.hidden = !showsFlame;
    // The table also tells the chart what the search finds.
    if (hasBands && (!showsFlame || this.found || currentSearch().terms.q)) this.table.update();
    if (hasBands && showsFlame) this.flame.update();
    this.draw();
  }

  matches(): ViewMatches | undefined {
    return this.found && bandMatches([...this.found], this.foundCount);
  }

  downloads(): MenuItem[] {
    return [
      exported("Chart as SVG", "heap.svg", "chart"),
      download("Chart as PNG", "heap.png", () => canvasPng(this.chart.picture())),
      exported("Every band as CSV", "heap.csv", "series"),
      exported("Heap profile for hp2ps (.hp)", "heap.hp", "hp"),
    ];
  }

  private draw(): void {
    const { reply } = this;
    const style = hasCensuses(profileMeta()) ? chartStyle() : "area";
    const hasReadings = styleHasReadings(style) && Boolean(reply?.readings.length);
    for (const part of [...this.bandControls, this.readings, this.markers, this.panes])
      part.update();
    this.readings.element.hidden = !hasReadings || !hasCensuses(profileMeta());
    this.markers.element.hidden = !reply?.markers.length;
    this.resetZoom.hidden = !timeRange();
    this.nothing.hidden =
      !reply ||
      reply.band_count > 0 ||
      reply.censuses.failed.includes(1) ||
      reply.readings.length > 0;
    this.nothing.textContent = whyEmpty(reply?.census_count ?? 0);
    if (!reply) return;
    const showsReadings = hasReadings && !isOn("no_readings");
    this.summary.textContent = summarize(reply);
    this.legend.show(reply, showsReadings ? reply.readings : []);
    this.chart.show(reply, { style, showsReadings, showsMarkers: !isOn("no_markers") });
  }
}

function bandCounts(): [string, string][] {
  const counts = new Set([...optionValues("bands").map(Number), ...BAND_COUNTS]);
  return [...counts]
    .sort((a, b) => (a || Infinity) - (b || Infinity))
    .map((count) => [String(count), count ? `Top ${count}` : "All bands"]);
}

/** Pressed until the parameter `hiding` is set. */
function layerSwitch(hiding: string, label: string, title: string): Component {
  const element = button(label, () => navigate({ [hiding]: isOn(hiding) ? null : "t" }), title);
  return { element, update: () => (element.ariaPressed = String(!isOn(hiding))) };
}

function whyEmpty(censusCount: number): string {
  if (censusCount > 0) return "The censuses are empty, or the filters leave no band.";
  if (timeRange()) return "No census was taken in this range.";
  return currentProfile()?.live ? "Waiting for the first census…" : "No census was taken.";
}

function summarize(reply: HeapReply): string {
  const { census_count: count, censuses, markers, marker_count: markerCount } = reply;
  if (count === 0) return reply.readings.length > 0 ? "For bands, run with +RTS -l -hT" : "";
  const failures = censuses.failed.filter(Boolean).length;
  const isThinned = censuses.time.length < count;
  return [
    formatPlural(count, "census", "censuses") + (isThinned ? ", drawn by their peaks" : ""),
    failures > 0 && `${isThinned ? "at least " : ""}${formatCount(failures)} failed`,
    markerCount > markers.length && `${markers.length} of ${formatCount(markerCount)} markers`,
  ]
    .filter(Boolean)
    .join(" · ");
}
