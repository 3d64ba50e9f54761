// What a program logged: its spans and events, beside a summary of its run.
import { exported } from "../core/download";
import { profileMeta } from "../core/profile";
import { timeRange } from "../core/time_range";
import type { View } from "../core/view";
import { zoomTo } from "../heap/censuses";
import { button, viewBar } from "../widgets/controls";
import { h } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { split } from "../widgets/split";
import { EventList } from "./event_list";
import { eventSearchBox } from "./event_search";
import "./events.css";
import { RunSummary } from "./run_summary";
import { SpanTable } from "./span_table";

export const EVENTS_HELP: [string, string][] = [
  ["Drag", "Zoom, in a span's lane"],
  ["Double-click Enter", "A span's flame graph, or an event in the timeline"],
];

export class EventsView implements View {
  private readonly search = eventSearchBox();
  private readonly resetZoom = button("Reset zoom", () => zoomTo(undefined));
  private readonly spans = new SpanTable();
  private readonly list = new EventList();
  private readonly summary = new RunSummary();
  readonly element = split(
    h(
      "div",
      "panel events",
      viewBar(this.search.element, this.resetZoom, h("span", "spacer"), this.spans.count),
      split(this.spans.element, this.list.element, {
        name: "event list",
        direction: "column",
        size: "45%",
      }),
    ),
    this.summary.element,
    { name: "summary", direction: "row", size: "clamp(380px, 30%, 480px)" },
  );

  update(): void {
    const { has_spans: hasSpans } = profileMeta();
    this.resetZoom.hidden = !timeRange();
    this.spans.element.hidden = !hasSpans;
    if (hasSpans) this.spans.update();
    for (const part of [this.search, this.list, this.summary]) part.update();
  }

  downloads(): MenuItem[] {
    if (!profileMeta().has_spans) return [];
    return [
      exported("Spans as CSV", "spans.csv", "spans"),
      exported("Spans over time as SVG", "spans.svg", "spans", { chart: "t" }),
    ];
  }
}
