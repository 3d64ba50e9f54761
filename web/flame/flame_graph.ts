// One flame graph with its zoom, tooltip, menu and keys. Any view may embed it.
import { nextTask } from "../core/busy";
import { Feed } from "../core/feed";
import { formatComparison, formatValue } from "../core/format";
import { query } from "../core/query";
import { currentSearch } from "../core/search";
import { openNodeMenu, selectedKey, selectNode } from "../core/selection";
import { navigate, parameter, type Changes } from "../core/state";
import type { Component } from "../core/view";
import { paintCanvas, Surface } from "../widgets/canvas";
import { clamp, emptyMessage, fill, h, handleKey } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { reportFailure, showToast } from "../widgets/toast";
import { hideTooltip } from "../widgets/tooltip";
import { whyEmpty } from "../widgets/why_empty";
import "./flame.css";
import { FlameBoxes, type Box, type FlameReply } from "./flame_boxes";
import { flameDownloads, type FlamePicture } from "./flame_downloads";
import { paintFlame, ROW_HEIGHT, type FlameScene } from "./flame_paint";
import { describeBox, describeGap } from "./flame_tooltip";
import { FlameViewport, formatZoom, parseZoom, type Extent } from "./flame_viewport";

export interface FlameOptions {
  /** Names the root and the first breadcrumb. */
  rootLabel?: string;
  /** The URL parameter that holds its zoom: "zoom". */
  zoomParameter?: string;
  /** Puts the root at the bottom. */
  growsUp?: boolean;
  /** How many rows at the root are left out, because something else shows them. */
  hiddenRows?: number;
  /** More parameters of the `flame` query. */
  changes?: () => Changes;
}

export const FLAME_HELP: [string, string][] = [
  ["Click", "Select a function"],
  ["Double-click Enter", "Zoom in"],
  ["← → ↑ ↓", "Move among the boxes"],
  ["Backspace", "Zoom out to the caller"],
  ["Ctrl+Wheel Pinch + -", "Magnify"],
  ["Drag", "Pan"],
];

/** Resizing asks again only when it crosses a multiple of this. */
const WIDTH_STEP = 200;
const MAGNIFY_STEP = 2;
const TALLEST_PICTURE = 8000;
const TABLE_OPTIONS: Changes = { sort: null, n: null, nf: null, ef: null };

export class FlameGraph implements Component {
  readonly element = h("div", "panel flame");
  /** For the embedding view to put where it likes. */
  readonly breadcrumbs = h("nav", { className: "breadcrumbs", ariaLabel: "Zoom" });
  private readonly scroller = h("div", { className: "scroller", tabIndex: 0, role: "application" });
  private readonly filler = h("div");
  private readonly hoverMark = h("div", { className: "flame-mark", hidden: true });
  private readonly cursorMark = h("div", { className: "flame-mark flame-cursor", hidden: true });
  private readonly spoken = h("div", { className: "flame-spoken", ariaLive: "polite" });
  private readonly nothing = h("div", "flame-nothing");
  private readonly feed = new Feed<FlameReply>(this.element, (reply) => this.accept(reply));
  private readonly surface = new Surface(
    (context, width, height) => {
      if (!this.boxes) return;
      const rowTop = (depth: number) =>
        this.rowTop(depth) - this.scroller.scrollTop + this.viewport.lift;
      paintFlame(context, width, height, this.scene(this.boxes, rowTop));
    },
    () => this.onResize(),
  );
  private readonly viewport = new FlameViewport(
    this.scroller,
    () => {
      this.hover(undefined);
      this.redraw();
    },
    (extent) => {
      const zoom = formatZoom(this.zoom().path, extent) || null;
      if (this.element.isConnected)
        navigate({ [this.options.zoomParameter]: zoom }, { replace: true });
    },
  );
  private readonly options: Required<FlameOptions>;
  private boxes?: FlameBoxes;
  /** Where the arrow keys start from. */
  private cursor?: Box;
  private shownKey = "";
  private paintedLooks: unknown[] = [];
  private shownHeight = 0;
  /** The zoom's path as it was asked for, when the boxes arrived. */
  private shownPath?: string;

  constructor(options: FlameOptions = {}) {
    const defaults = { rootLabel: "All", zoomParameter: "zoom", growsUp: false, hiddenRows: 0 };
    this.options = { ...defaults, changes: () => ({}), ...options };
    const { scroller, surface } = this;
    scroller.ariaLabel = `Flame graph: ${this.options.rootLabel}`;
    scroller.append(surface.canvas, this.filler, this.hoverMark, this.cursorMark);
    this.element.append(scroller, this.nothing, this.spoken);
    scroller.onscroll = () => {
      this.hover(undefined);
      surface.redraw();
    };
    scroller.onkeydown = (event) => this.onKey(event);
    scroller.oncontextmenu = (event) => this.onMenu(event);
    surface.canvas.onmousemove = (event) => this.hover(event);
    surface.canvas.onmouseleave = () => this.hover(undefined);
    surface.canvas.onclick = (event) => this.moveTo(this.boxAt(event));
    surface.canvas.ondblclick = (event) => this.zoomTo(this.boxAt(event));
  }

  update(): void {
    const width = Math.ceil(this.scroller.clientWidth / WIDTH_STEP) * WIDTH_STEP;
    if (width === 0) return;
    const { path, extent } = this.zoom();
    this.feed.load("flame", { ...this.queryChanges(), ...withMargins(extent, width) });
    if (path === this.shownPath) this.viewport.follow(extent);
    if (this.shownKey !== selectedKey()) this.followSelection();
    // Most changes of state, such as a letter typed, leave the picture as it is.
    const looks = [selectedKey(), currentSearch().keys, ...extent];
    const isStale = looks.some((look, index) => look !== this.paintedLooks[index]);
    this.paintedLooks = looks;
    // In a task of its own, since the rest of the page updates in this one.
    if (isStale) void nextTask().then(() => this.redraw());
  }

  downloads(): MenuItem[] {
    return flameDownloads([this.picture()]);
  }

  picture(): FlamePicture | undefined {
    const { boxes, options } = this;
    const [from, to] = this.zoom().extent.map((end) => end.toFixed(8));
    const view = { from, to, width: this.surface.width, upward: options.growsUp ? "t" : null };
    const changes = { ...this.queryChanges(), ...view };
    return boxes && { title: options.rootLabel, changes, paint: () => this.paintAll(boxes) };
  }

  private queryChanges(): Changes {
    return { ...TABLE_OPTIONS, zoom: this.zoom().path || null, ...this.options.changes() };
  }

  private zoom(): { path: string; extent: Extent } {
    return parseZoom(parameter(this.options.zoomParameter));
  }

  private accept(reply: FlameReply): void {
    const [previous, boxes] = [this.boxes, new FlameBoxes(reply)];
    const { path, extent } = this.zoom();
    const scrolled = this.scroller.scrollTop;
    this.boxes = boxes.span > 0 ? boxes : undefined;
    fill(this.nothing, !this.boxes && this.whyEmpty(reply));
    // Side by side, two graphs share the room so that they have one scale.
    this.element.style.setProperty("--span", String(boxes.span || 1));
    this.hover(undefined);
    this.fitScroller();
    this.cursor = this.boxes?.widestOf(selectedKey());
    // A live update keeps the scroll position; a new zoom shows its box under two of its callers.
    if (path !== this.shownPath) {
      this.scrollPast(Math.max(0, reply.zoom_depth - 2));
      const seen: Extent = [this.viewport.fromView(0), this.viewport.fromView(1)];
      const start = previous && boxes.translate(previous, seen);
      const lift = start && !this.options.growsUp ? this.scroller.scrollTop - scrolled : 0;
      this.viewport.glide(start ?? extent, extent, lift);
    }
    this.shownPath = path;
    this.drawBreadcrumbs(boxes);
    this.redraw();
  }

  private whyEmpty(reply: FlameReply): HTMLElement {
    const hasSamples = [reply.filtered_total, reply.before, reply.after].some(Boolean);
    if (!hasSamples || reply.side === "change") return whyEmpty(reply);
    const { pivot } = this.options.changes();
    return emptyMessage(
      pivot ? "The function is in none of these samples." : "This side has no samples.",
    );
  }

  private onResize(): void {
    // The root keeps to its edge.
    if (this.options.growsUp)
      this.scroller.scrollTop += this.shownHeight - this.scroller.clientHeight;
    this.shownHeight = this.scroller.clientHeight;
    this.fitScroller();
    this.update();
  }

  private scene(boxes: FlameBoxes, rowTop: FlameScene["rowTop"]): FlameScene {
    const rootLabel = `${this.options.rootLabel}: ${rootTotal(boxes.reply)}`;
    const toView = (x: number) => this.viewport.toView(x);
    return {
      boxes,
      rowTop,
      toView,
      rootLabel,
      selectedKey: selectedKey(),
      matches: currentSearch().keys,
    };
  }

  private redraw(): void {
    this.surface.redraw();
    this.placeMark(this.cursorMark, this.cursor);
  }

  /** Every row, whatever is scrolled into view. */
  private paintAll(boxes: FlameBoxes): HTMLCanvasElement {
    const { growsUp, hiddenRows } = this.options;
    const canvas = h("canvas");
    const height = Math.min(TALLEST_PICTURE, (boxes.rows.length + 1 - hiddenRows) * ROW_HEIGHT);
    const rowTop = (depth: number) => {
      const fromRoot = (depth - hiddenRows) * ROW_HEIGHT;
      return growsUp ? height - fromRoot - ROW_HEIGHT : fromRoot;
    };
    paintCanvas(canvas, this.surface.width, height, (context, width) =>
      paintFlame(context, width, height, this.scene(boxes, rowTop)),
    );
    return canvas;
  }

  private drawBreadcrumbs(boxes: FlameBoxes): void {
    const crumbs = Array.from({ length: boxes.reply.zoom_depth + 1 }, (_, box) => {
      const node = boxes.node(box);
      const label = box === 0 ? this.options.rootLabel : node?.short;
      return h("button", { title: node?.name ?? "", onclick: () => this.zoomTo(box) }, label);
    });
    const [from, to] = this.zoom().extent;
    const magnified =
      to - from < 1 &&
      h("span", { className: "muted", title: "Magnified" }, `×${(1 / (to - from)).toFixed(1)}`);
    fill(this.breadcrumbs, ...crumbs, magnified);
    this.breadcrumbs.scrollLeft = this.breadcrumbs.scrollWidth;
  }

  private contentHeight(): number {
    const rows = (this.boxes?.rows.length ?? 0) + 1 - this.options.hiddenRows;
    return Math.max(this.scroller.clientHeight, rows * ROW_HEIGHT);
  }

  private fitScroller(): void {
    this.filler.style.height = `${this.contentHeight() - this.scroller.clientHeight}px`;
  }

  private rowTop(depth: number): number {
    const fromRoot = (depth - this.options.hiddenRows) * ROW_HEIGHT;
    return this.options.growsUp ? this.contentHeight() - fromRoot - ROW_HEIGHT : fromRoot;
  }

  private scrollPast(depth: number): void {
    const room = this.options.growsUp ? this.scroller.clientHeight - ROW_HEIGHT : 0;
    this.scroller.scrollTop = this.rowTop(depth) - room;
  }

  /** The depth, and the fraction of the zoomed box, that the pointer is at. */
  private placeOf(event: MouseEvent): [number, number] {
    const [x, visibleY] = this.surface.point(event);
    const y = visibleY + this.scroller.scrollTop;
    const fromRoot = this.options.growsUp ? this.contentHeight() - y : y;
    const depth = Math.floor(fromRoot / ROW_HEIGHT) + this.options.hiddenRows;
    return [depth, this.viewport.fromView(x / this.surface.width)];
  }

  private boxAt(event: MouseEvent): Box | undefined {
    return this.boxes?.at(...this.placeOf(event));
  }

  private placeMark(mark: HTMLElement, box: Box | undefined): void {
    const { boxes } = this;
    mark.hidden = box === undefined || !boxes;
    if (box === undefined || !boxes) return;
    const [left, right] = boxes.extent(box).map((x) => clamp(this.viewport.toView(x), 0, 1));
    mark.hidden = left === right || boxes.depth(box) < this.options.hiddenRows;
    mark.style.top = `${this.rowTop(boxes.depth(box)) + this.viewport.lift}px`;
    mark.style.left = `${100 * left}%`;
    mark.style.width = `${100 * (right - left)}%`;
  }

  /** Moves an element and draws nothing, so it costs the same on any profile. */
  private hover(event: MouseEvent | undefined): void {
    const box = event && this.boxAt(event);
    this.placeMark(this.hoverMark, box);
    if (!event || !this.boxes) hideTooltip();
    else if (box === undefined) describeGap(event, this.boxes, ...this.placeOf(event));
    else describeBox(event, this.boxes, box, this.options.rootLabel);
  }

  private followSelection(): void {
    this.shownKey = selectedKey();
    this.cursor = this.boxes?.widestOf(this.shownKey);
    this.revealCursor();
  }

  private revealCursor(): void {
    if (this.cursor === undefined || !this.boxes) return;
    const top = this.rowTop(this.boxes.depth(this.cursor));
    const room = this.scroller.clientHeight - ROW_HEIGHT;
    this.scroller.scrollTop = clamp(this.scroller.scrollTop, top - room, top);
    this.viewport.reveal(this.boxes.extent(this.cursor));
  }

  private moveTo(box: Box | undefined): void {
    const node = box === undefined ? undefined : this.boxes?.node(box);
    this.cursor = box;
    this.shownKey = node?.key ?? "";
    this.spoken.textContent = node?.name ?? "";
    selectNode(node);
    this.revealCursor();
    this.placeMark(this.cursorMark, box);
  }

  private zoomTo(box: Box | undefined): void {
    if (box === undefined || !this.boxes) return;
    navigate({ [this.options.zoomParameter]: this.boxes.path(box) || null });
  }

  /** The selection may have no box, being narrower than a pixel or outside the zoom. */
  private async zoomToSelection(): Promise<void> {
    const key = selectedKey();
    const within = this.boxes?.path(this.boxes.reply.zoom_depth);
    for (const zoom of [within && `${within}.${key}`, key].filter(Boolean) as string[]) {
      const reply = await query<FlameReply>("flame", { ...this.queryChanges(), zoom, width: 1 });
      const boxes = new FlameBoxes(reply);
      if (boxes.node(reply.zoom_depth)?.key !== key) continue;
      navigate({ [this.options.zoomParameter]: boxes.path(reply.zoom_depth) });
      return;
    }
    showToast("The selected function is not in this flame graph");
  }

  private onMenu(event: MouseEvent): void {
    const box = event.target === this.scroller ? this.cursor : this.boxAt(event);
    const node = box === undefined ? undefined : this.boxes?.node(box);
    if (!node) return;
    this.moveTo(box);
    openNodeMenu(node, event, [{ label: "Zoom", shortcut: "z", run: () => this.zoomTo(box) }]);
  }

  private onKey(event: KeyboardEvent): void {
    const { boxes, cursor } = this;
    if (!boxes) return;
    const zoomed = boxes.reply.zoom_depth;
    const step = (next: (from: Box) => Box | undefined) => () =>
      this.moveTo(cursor === undefined ? zoomed : (next(cursor) ?? cursor));
    const toRoot = step((from) => boxes.parent(from));
    const toLeaf = step((from) => boxes.widestChild(from));
    const zoomIn = () =>
      cursor === undefined && selectedKey()
        ? reportFailure(() => this.zoomToSelection())
        : this.zoomTo(cursor);
    const magnify = (factor: number) => () => {
      const middle = cursor === undefined ? 0.5 : this.viewport.toView(boxes.middle(cursor));
      this.viewport.magnify(factor, clamp(middle, 0, 1));
    };
    handleKey(event, {
      ArrowUp: this.options.growsUp ? toLeaf : toRoot,
      ArrowDown: this.options.growsUp ? toRoot : toLeaf,
      ArrowLeft: step((from) => boxes.neighbour(from, -1)),
      ArrowRight: step((from) => boxes.neighbour(from, 1)),
      Enter: zoomIn,
      z: zoomIn,
      Backspace: () => this.zoomTo(Math.max(0, zoomed - 1)),
      "+": magnify(MAGNIFY_STEP),
      "=": magnify(MAGNIFY_STEP),
      "-": magnify(1 / MAGNIFY_STEP),
    });
  }
}

/** Asks for more than is in view, so that a pan has something to show at once. */
function withMargins([from, to]: Extent, width: number): Changes {
  const size = to - from;
  if (size === 1) return { width };
  const [first, last] = [Math.max(0, from - size / 2), Math.min(1, to + size / 2)];
  return {
    from: first.toFixed(8),
    to: last.toFixed(8),
    width: Math.round((width * (last - first)) / size),
  };
}

function rootTotal(reply: FlameReply): string {
  const { value, before, after } = reply.boxes;
  if (!before || !after) return formatValue(value[0], reply);
  if (reply.side === "before") return formatValue(before[0], reply);
  return formatComparison(before[0], after[0], reply);
}
