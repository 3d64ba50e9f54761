// The chart of a heap over time, with its pointer and keys.
import { formatDuration } from "../core/format";
import { profileMeta } from "../core/profile";
import { timeRange, type TimeRange } from "../core/time_range";
import { Surface } from "../widgets/canvas";
import { clamp, h, handleKey } from "../widgets/dom";
import { openMenu } from "../widgets/menu";
import { addTimeBrush } from "../widgets/time_brush";
import { hideTooltip } from "../widgets/tooltip";
import { bandMenuItems, selectBand, selectedBand } from "./band_actions";
import type { BandColours } from "./band_colours";
import {
  aroundCensuses,
  compareCensus,
  nearestPoint,
  pickCensus,
  stepCensus,
  zoomTo,
} from "./censuses";
import { HeapLayout, type HeapLook } from "./heap_layout";
import { paintHeap, type HeapScene } from "./heap_paint";
import { heapPicture } from "./heap_picture";
import type { Band, HeapReply } from "./heap_reply";
import { showHeapTooltip } from "./heap_tooltip";

export const HEAP_HELP: [string, string][] = [
  ["Click", "Pick the census that other views show"],
  ["Shift+Click", "Compare that census with this one"],
  ["← →", "Previous or next census"],
  ["Drag Wheel + -", "Zoom"],
  ["Backspace", "Show all of the time"],
];

const KEY_ZOOM = 2;
/** Browsers limit how often the URL may change. */
const WHEEL_INTERVAL_MS = 80;

export interface ChartLinks {
  colours: BandColours;
  /** Whether the search finds the band. */
  isFound: (band: Band) => boolean;
  /** The pointer is over this point and band, or neither. */
  onHover: (point?: number, band?: Band) => void;
  onPaint: () => void;
}

export class HeapChart {
  readonly element = h("div", {
    className: "heap-chart",
    role: "application",
    ariaLabel: "Heap over time",
    tabIndex: 0,
  });
  private readonly crosshair = h("div", { className: "heap-crosshair", hidden: true });
  private readonly surface = new Surface((context, width, height) => {
    if (!this.shown) return;
    this.layout = new HeapLayout(this.shown.reply, this.shown.look, width, height);
    paintHeap(context, this.scene(this.layout));
    this.links.onPaint();
  });
  private shown?: { reply: HeapReply; look: HeapLook };
  private layout?: HeapLayout;
  private pointer?: MouseEvent;
  private highlighted = "";
  private wheelTravel = 0;

  constructor(private readonly links: ChartLinks) {
    this.element.append(this.surface.canvas, this.crosshair);
    addTimeBrush(this.element, {
      onHover: (event) => this.hover(event),
      onClick: (event) => this.onClick(event),
      onDrag: (left, right) => this.onDrag(left, right),
    });
    this.element.onkeydown = (event) => this.onKey(event);
    this.element.oncontextmenu = (event) => this.onMenu(event);
    this.element.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
  }

  show(reply: HeapReply, look: HeapLook): void {
    this.shown = { reply, look };
    this.surface.redraw();
    // A live update moves the data under a pointer that is at rest.
    if (this.pointer) this.hover(this.pointer);
  }

  /** For as long as the pointer is on its name. */
  highlight(name: string): void {
    this.highlighted = name;
    this.surface.redraw();
  }

  picture(): HTMLCanvasElement {
    if (!this.layout) throw new Error("There is no chart yet.");
    return heapPicture(this.scene(this.layout), this.surface.width, this.surface.height);
  }

  private scene(layout: HeapLayout): HeapScene {
    return { layout, colours: this.links.colours, isDimmed: (band) => this.isDimmed(band) };
  }

  private isDimmed(band: Band): boolean {
    const isCharted = (name: string) => this.shown?.reply.bands.some((each) => each.name === name);
    const chosen = [this.highlighted, selectedBand()].find(isCharted);
    return chosen === undefined ? !this.links.isFound(band) : band.name !== chosen;
  }

  private under(event: MouseEvent, layout: HeapLayout): { point?: number; band?: Band } {
    const [x, y] = this.surface.point(event);
    const point = nearestPoint(layout.reply.censuses, layout.x.invert(x));
    return { point, band: layout.bandAt(x, y) };
  }

  private hover(event?: MouseEvent): void {
    const { layout, crosshair } = this;
    this.pointer = event;
    if (!event || !layout) {
      crosshair.hidden = true;
      hideTooltip();
      this.links.onHover();
      return;
    }
    const { point, band } = this.under(event, layout);
    const x = clamp(this.surface.point(event)[0], layout.left, layout.right);
    crosshair.hidden = false;
    crosshair.style.left = `${point === undefined ? x : layout.xs[point]}px`;
    crosshair.style.top = `${layout.top}px`;
    crosshair.style.height = `${layout.bottom - layout.top}px`;
    showHeapTooltip(event, layout, x, { point, band });
    this.links.onHover(point, band);
  }

  private takenTimeAt(event: MouseEvent, layout: HeapLayout): number | undefined {
    const { time, failed } = layout.reply.censuses;
    const { point } = this.under(event, layout);
    return point === undefined || failed[point] ? undefined : time[point];
  }

  private onClick(event: MouseEvent): void {
    const time = this.layout && this.takenTimeAt(event, this.layout);
    if (time === undefined || !this.layout) return;
    if (event.shiftKey) compareCensus(time, this.layout.reply);
    else pickCensus(time);
  }

  private onDrag(left: number, right: number): void {
    if (!this.layout) return;
    const { x, reply } = this.layout;
    const [from, to] = [left, right].map((at) => x.copy().clamp(true).invert(at));
    if (from < to) zoomTo(aroundCensuses(reply.censuses, [from, to]));
  }

  private onMenu(event: MouseEvent): void {
    const { layout } = this;
    if (!layout) return;
    const { band } = this.under(event, layout);
    const time = this.takenTimeAt(event, layout);
    const censusItems = (at: number) => [
      { label: `Pick the census at ${formatDuration(at)}`, run: () => pickCensus(at) },
      { label: "Compare it with the picked census", run: () => compareCensus(at, layout.reply) },
      { label: "Its flame graph", run: () => pickCensus(at, { view: "flamegraph" }) },
    ];
    const groups = [band ? bandMenuItems(band) : [], time === undefined ? [] : censusItems(time)];
    if (groups.flat().length === 0) return;
    this.hover();
    openMenu(event, groups, band?.name);
  }

  private onWheel(event: WheelEvent): void {
    event.preventDefault();
    const isWaiting = this.wheelTravel !== 0;
    this.wheelTravel += event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : 30);
    if (isWaiting || this.wheelTravel === 0) return;
    setTimeout(() => {
      const centre = this.layout?.x.invert(this.surface.point(event)[0]);
      this.scaleTime(2 ** clamp(this.wheelTravel / 300, -1, 1), centre);
      this.wheelTravel = 0;
    }, WHEEL_INTERVAL_MS);
  }

  /** Multiplies the length of the time shown, but stops before the bands would vanish. */
  private scaleTime(factor: number, centre?: number): void {
    if (!this.layout) return;
    const { x, reply } = this.layout;
    const { start_time: first, end_time: last } = profileMeta();
    const [start, end] = (timeRange() ?? x.domain()).map((time) => clamp(time, first, last));
    const fixed = clamp(centre ?? (start + end) / 2, start, end);
    const length = Math.min(factor * (end - start), last - first);
    const from = clamp(fixed - factor * (fixed - start), first, last - length);
    const range: TimeRange = [from, from + length];
    const times = reply.census_count > 0 ? reply.censuses.time : reply.readings.at(0)?.time;
    const kept = times?.filter((time) => time >= range[0] && time < range[1]) ?? [];
    if (factor < 1 && kept.length < 2) return;
    const isAll = factor > 1 && (!timeRange() || length === last - first);
    zoomTo(isAll ? undefined : range, { replace: timeRange() !== undefined });
  }

  private onKey(event: KeyboardEvent): void {
    const reply = this.layout?.reply;
    if (!reply) return;
    const zoomIn = () => this.scaleTime(1 / KEY_ZOOM, reply.census?.time);
    handleKey(event, {
      ArrowLeft: () => stepCensus(-1, reply.censuses, reply),
      ArrowRight: () => stepCensus(1, reply.censuses, reply),
      "+": zoomIn,
      "=": zoomIn,
      "-": () => this.scaleTime(KEY_ZOOM),
      "0": () => zoomTo(undefined),
      Backspace: () => zoomTo(undefined),
      Escape: () => selectBand(""),
    });
  }
}
