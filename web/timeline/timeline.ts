// The lanes, with their zoom, tooltip, menu and keys. It asks only for what is in view.
import { selectRange } from "../activity/time_bins";
import { Feed } from "../core/feed";
import { formatDuration } from "../core/format";
import { currentSearch } from "../core/search";
import { openNodeMenu, selectNode } from "../core/selection";
import { navigate, parameter } from "../core/state";
import { formatSeconds, type TimeRange } from "../core/time_range";
import type { Component } from "../core/view";
import { ROW_HEIGHT } from "../flame/flame_paint";
import { FlameViewport, type Extent } from "../flame/flame_viewport";
import { Surface } from "../widgets/canvas";
import { d3 } from "../widgets/d3";
import { emptyMessage, fill, h, handleKey } from "../widgets/dom";
import { openMenu } from "../widgets/menu";
import { paintTimeAxis, type TimeScale } from "../widgets/time_axis";
import { addTimeBrush } from "../widgets/time_brush";
import { hideTooltip, showTooltip, type Facts } from "../widgets/tooltip";
import { laneActions, laneName, nameWidth } from "./lane_names";
import "./timeline.css";
import { boxEdges, TimelinePainter } from "./timeline_paint";
import { boxesByRow, type Box, type TimelineReply } from "./timeline_reply";

/** Scrolling asks again after this many rows, and has as many ready above and below. */
const ROW_STEP = 12;
const NARROWEST_SHARE = 1e-8;
const SHORTEST_WINDOW = 100;
const POINTER_REACH = 3;
const KEY_PAN = 120;

export function chooseSpan(id: string): void {
  navigate({ span: id, window: null });
}

function zoomTo(times: TimeRange | undefined, replace = false): void {
  const ends = times && [times[0], Math.max(times[1], times[0] + SHORTEST_WINDOW)];
  navigate({ window: ends?.map(formatSeconds).join(":") ?? null }, { replace });
}

/** The one that follows must not answer, or it would stop the other's smooth scrolling. */
function scrollTogether(...panes: HTMLElement[]): void {
  let top = 0;
  for (const pane of panes) {
    pane.addEventListener("scroll", () => {
      if (Math.abs(pane.scrollTop - top) < 1) return;
      top = pane.scrollTop;
      for (const other of panes) if (other !== pane) other.scrollTop = top;
    });
  }
}

export class Timeline implements Component {
  readonly surface = new Surface(
    (context, width, height) => {
      const { reply, rows } = this;
      if (!reply) return;
      const scene = { reply, rows, x: this.scale(), scrollTop: this.scroller.scrollTop };
      new TimelinePainter(context, width, height, scene).paint();
    },
    () => this.update(),
  );
  private readonly axis = new Surface((context) => {
    if (this.reply) paintTimeAxis(context, this.scale(), 0);
  });
  private readonly ruler = h("div", { className: "timeline-ruler" }, this.axis.canvas);
  private readonly filler = h("div");
  private readonly hoverMark = h("div", { className: "flame-mark", hidden: true });
  private readonly scroller = h(
    "div",
    { className: "scroller", tabIndex: 0, role: "application", ariaLabel: "Timeline" },
    this.surface.canvas,
    this.filler,
    this.hoverMark,
  );
  private readonly lanes = h("div");
  private readonly names = h("div", "lane-names", this.lanes);
  private readonly nothing = emptyMessage("Nothing is selected in this time.");
  readonly element = h("div", "timeline", this.ruler, this.names, this.scroller, this.nothing);
  private readonly feed = new Feed<TimelineReply>(this.element, (reply) => this.accept(reply));
  readonly viewport = new FlameViewport(
    this.scroller,
    () => this.redraw(),
    ([from, to]) => zoomTo(to - from < 1 ? this.visibleTimes() : undefined, true),
    NARROWEST_SHARE,
  );
  private reply?: TimelineReply;
  /** It never shrinks, so that scrolling does not make the lanes jump back and forth. */
  private nameWidth = 0;
  private rows = new Map<number, Box[]>();

  constructor(private readonly onReply: (reply: TimelineReply) => void) {
    const { scroller, names } = this;
    const { canvas } = this.surface;
    this.nothing.hidden = true;
    scrollTogether(scroller, names);
    scroller.onscroll = () => this.update();
    scroller.onkeydown = (event) => this.onKey(event);
    canvas.onmousemove = (event) => this.hover(event);
    canvas.onmouseleave = () => this.hover(undefined);
    canvas.onclick = (event) => this.choose(this.boxAt(event));
    canvas.ondblclick = (event) => this.zoomToBox(this.boxAt(event));
    canvas.oncontextmenu = (event) => this.onMenu(event);
    this.ruler.title = "Drag to zoom";
    addTimeBrush(this.ruler, {
      onDrag: (left, right) => zoomTo([this.scale().invert(left), this.scale().invert(right)]),
    });
  }

  update(): void {
    const { clientWidth: width, clientHeight, scrollTop } = this.scroller;
    if (width === 0) return;
    this.feed.load("timeline", {
      ...currentSearch().terms,
      width,
      window: parameter("window") || null,
      open: parameter("open") || null,
      closed: parameter("closed") || null,
      first_row: Math.max(0, Math.floor(scrollTop / ROW_HEIGHT / ROW_STEP) - 1) * ROW_STEP,
      rows: (Math.ceil(clientHeight / ROW_HEIGHT / ROW_STEP) + 3) * ROW_STEP,
    });
    this.redraw();
  }

  visibleTimes(): TimeRange {
    const time = d3.interpolateRound(...(this.reply?.content ?? [0, 1]));
    return [time(this.viewport.fromView(0)), time(this.viewport.fromView(1))];
  }

  private scale(): TimeScale {
    return d3.scaleLinear(this.visibleTimes(), [0, this.surface.width]);
  }

  private accept(reply: TimelineReply): void {
    this.reply = reply;
    this.rows = boxesByRow(reply);
    this.viewport.follow(reply.window.map(d3.scaleLinear(reply.content, [0, 1])) as Extent);
    this.nothing.hidden = reply.lane_count > 0;

    this.nameWidth = Math.max(this.nameWidth, nameWidth(reply));
    this.element.style.setProperty("--name-width", `${this.nameWidth}px`);
    const height = `${reply.row_count * ROW_HEIGHT}px`;
    this.filler.style.height = this.lanes.style.height = height;
    const focused = this.names.querySelector<HTMLElement>(":focus")?.dataset.key;
    fill(this.lanes, ...reply.lanes.map((lane) => laneName(lane, reply)));
    this.lanes
      .querySelector<HTMLElement>(`[data-key="${focused}"]`)
      ?.focus({ preventScroll: true });
    this.redraw();
    this.onReply(reply);
  }

  private redraw(): void {
    this.hover(undefined);
    this.surface.redraw();
    this.ruler.style.width = `${this.surface.width}px`;
    this.axis.redraw();
  }

  /** The one under the pointer, or else one that is too narrow to hit and near it. */
  private boxAt(event: MouseEvent): Box | undefined {
    const [x, y] = this.surface.point(event);
    const scale = this.scale();
    const distance = (box: Box) => {
      const [left, right] = boxEdges(box, scale);
      return Math.max(0, left - x, x + 1 - right);
    };
    const row = this.rows.get(Math.floor((y + this.scroller.scrollTop) / ROW_HEIGHT));
    const nearest = d3.least(row ?? [], distance);
    return nearest && distance(nearest) <= POINTER_REACH ? nearest : undefined;
  }

  private hover(event: MouseEvent | undefined): void {
    const box = event && this.boxAt(event);
    this.hoverMark.hidden = !box;
    if (!box) {
      hideTooltip();
      return;
    }
    const [left, right] = boxEdges(box, this.scale());
    const { style } = this.hoverMark;
    style.top = `${box.row * ROW_HEIGHT}px`;
    style.left = `${left}px`;
    style.width = `${right - left}px`;
    const { item } = box;
    const hint = item.kind === "trace" ? "Click to show only this span" : "Double-click to zoom";
    showTooltip(event, item.kind === "frame" ? item.name : item.short, this.facts(box), hint);
  }

  private facts({ item, lane, start, end, several }: Box): Facts {
    if (lane.kind === "markers") {
      return [["At", formatSeconds(start)], several && ["And", "more here: zoom in to see them"]];
    }
    const [from, to] = this.reply?.window ?? [0, 0];
    const isCut = parameter("window") !== "" && (start <= from || end >= to);
    if (lane.kind === "samples" && several) {
      return [
        ["Calls", "maybe several: zoom in to tell them apart"],
        ["Spread over", formatDuration(end - start)],
        ["Start", formatSeconds(start)],
        ["On", lane.name],
      ];
    }
    const sampled = isCut ? "at least " : "about ";
    const certainty = lane.kind === "samples" ? sampled : several ? "several, over " : "";
    return [
      ["Duration", certainty + formatDuration(end - start)],
      ["Start", formatSeconds(start)],
      ["On", lane.name],
      ...(item.kind === "frame" || several ? [] : (item.labels ?? [])),
    ];
  }

  private choose(box: Box | undefined): void {
    const item = box?.item;
    if (item?.kind === "trace") chooseSpan(item.id ?? "");
    else selectNode(item?.kind === "frame" ? item : undefined);
  }

  private zoomToBox(box: Box | undefined): void {
    if (!box) return;
    const [from, to] = this.visibleTimes();
    const margin = (box.end - box.start || to - from) / 20;
    zoomTo([Math.max(0, box.start - margin), box.end + margin]);
  }

  private onMenu(event: MouseEvent): void {
    const box = this.boxAt(event);
    if (!box) return;
    const actions = [{ label: "Zoom", run: () => this.zoomToBox(box) }, ...laneActions(box.lane)];
    if (box.end > box.start) {
      actions.push({
        label: "Select its time range",
        run: () => selectRange([box.start, box.end]),
      });
    }
    if (box.item.kind === "frame") openNodeMenu(box.item, event, actions);
    else openMenu(event, [actions], box.item.short);
  }

  private onKey(event: KeyboardEvent): void {
    const magnify = (factor: number) => () => this.viewport.magnify(factor);
    const pan = (pixels: number) => () => this.viewport.pan(pixels);
    handleKey(event, {
      "+": magnify(2),
      "=": magnify(2),
      "-": magnify(0.5),
      ArrowLeft: pan(-KEY_PAN),
      ArrowRight: pan(KEY_PAN),
      0: () => zoomTo(undefined),
    });
  }
}
