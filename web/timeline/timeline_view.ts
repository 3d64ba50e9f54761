// The timeline, with the choice of a span and the buttons that zoom.
import { selectRange } from "../activity/time_bins";
import { canvasPng, download, exported } from "../core/download";
import { formatDuration, formatPlural, formatValue } from "../core/format";
import { option, optionChange } from "../core/profile";
import { navigate, parameter } from "../core/state";
import type { View } from "../core/view";
import { button, iconButton, viewBar } from "../widgets/controls";
import { h } from "../widgets/dom";
import { openMenu, type MenuItem } from "../widgets/menu";
import { snapshot } from "../widgets/snapshot";
import { setAllLanes } from "./lane_names";
import { chooseSpan, Timeline } from "./timeline";
import type { TimelineReply } from "./timeline_reply";

export const TIMELINE_HELP: [string, string][] = [
  ["Ctrl+wheel + -", "Zoom; so does dragging on the ruler"],
  ["Drag ← →", "Pan"],
  ["Double-click", "Zoom to a box"],
  ["0", "Show all of the time"],
];

export class TimelineView implements View {
  private readonly timeline = new Timeline((reply) => this.describe(reply));
  private readonly summary = h("span", "muted ellipsis");
  private readonly spans = button("Spans…", () => this.listSpans(), "Show one request");
  private readonly allSpans = button("All spans", () =>
    navigate({ ...optionChange("span", []), window: null }),
  );
  private readonly keepTime = button(
    "Select this time",
    () => selectRange(this.timeline.visibleTimes()),
    "Make what is in view the time range of every view",
  );
  private readonly reset = button("Reset zoom", () => navigate({ window: null }));
  readonly element = h(
    "div",
    "panel",
    viewBar(
      button("Open all", () => setAllLanes("open"), "Show every flame chart"),
      button("Close all", () => setAllLanes("closed"), "One row for each lane"),
      this.spans,
      this.allSpans,
      this.summary,
      h("span", "spacer"),
      this.keepTime,
      this.reset,
      iconButton("minus", "Zoom out", () => this.timeline.viewport.magnify(0.5)),
      iconButton("plus", "Zoom in", () => this.timeline.viewport.magnify(2)),
    ),
    this.timeline.element,
  );
  private reply?: TimelineReply;

  update(): void {
    this.keepTime.disabled = this.reset.disabled = parameter("window") === "";
    this.allSpans.hidden = option("span") === "";
    this.spans.hidden = !this.allSpans.hidden || !this.reply?.span_count;
    this.timeline.update();
  }

  downloads(): MenuItem[] {
    return [
      exported("Trace for Perfetto", "trace.json", "trace_event"),
      exported("Profile for speedscope", "profile.speedscope.json", "speedscope"),
      download("Timeline as PNG", "timeline.png", () => canvasPng(snapshot(this.timeline.element))),
    ];
  }

  private describe(reply: TimelineReply): void {
    const [from, to] = reply.window;
    this.reply = reply;
    this.summary.textContent = `${formatPlural(reply.lane_count, "lane")}, ${formatDuration(to - from)} in view`;
    this.update();
  }

  private listSpans(): void {
    const { reply } = this;
    if (!reply) return;
    const items = reply.spans.map(({ id, name, value }) => ({
      label: [formatValue(value, reply), name, id].filter(Boolean).join(" · "),
      run: () => chooseSpan(id),
    }));
    openMenu(this.spans, [items], `The heaviest of ${formatPlural(reply.span_count, "span")}`);
  }
}
