// One flame graph with its zoom, tooltip, menu and keys. Any view may embed it.
import { canvasPng, download, exported } from "../core/download";
import { Feed } from "../core/feed";
import { formatComparison, formatValue, formatWithShare } from "../core/format";
import { currentSearch } from "../core/search";
import { openNodeMenu, selectedKey, selectNode } from "../core/selection";
import { navigate, parameter, type Changes } from "../core/state";
import type { Component } from "../core/view";
import { paintCanvas, Surface } from "../widgets/canvas";
import { clamp, emptyMessage, fill, h, handleKey } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { hideTooltip, showTooltip } from "../widgets/tooltip";
import "./flame.css";
import { FlameBoxes, type Box, type FlameReply } from "./flame_boxes";
import { paintFlame, ROW_HEIGHT, type FlameScene } from "./flame_paint";

export interface FlameOptions {
  /** Names the root and the first breadcrumb. */
  rootLabel?: string;
  /** The URL parameter that holds its zoom: "zoom". */
  zoomParameter?: string;
  /** Puts the root at the bottom. */
  growsUp?: boolean;
  /** More parameters of the `flame` query. */
  changes?: () => Changes;
}

export const FLAME_HELP: [string, string][] = [
  ["Click", "Select a function"],
  ["Double-click Enter", "Zoom in"],
  ["← → ↑ ↓", "Move among the boxes"],
  ["- Backspace", "Zoom out one step"],
];

/** Resizing asks again only when it crosses a multiple of this. */
const WIDTH_STEP = 200;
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
  private readonly nothing = emptyMessage("No samples are selected.");
  private readonly feed = new Feed<FlameReply>(this.element, (reply) => this.accept(reply));
  private readonly surface = new Surface(
    (context, width, height) => {
      if (!this.boxes) return;
      const rowTop = (depth: number) => this.rowTop(depth) - this.scroller.scrollTop;
      paintFlame(context, width, height, this.scene(this.boxes, rowTop));
    },
    () => this.onResize(),
  );
  private readonly options: Required<FlameOptions>;
  private boxes?: FlameBoxes;
  /** Where the arrow keys start from. */
  private cursor?: Box;
  private shownKey = "";
  private shownZoom?: string;

  constructor(options: FlameOptions = {}) {
    const defaults = { rootLabel: "All", zoomParameter: "zoom", growsUp: false };
    this.options = { ...defaults, changes: () => ({}), ...options };
    const { scroller, surface } = this;
    this.nothing.hidden = true;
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
    this.feed.load("flame", { ...this.queryChanges(), width });
    if (this.shownKey !== selectedKey()) this.followSelection();
    this.redraw();
  }

  downloads(): MenuItem[] {
    return [
      exported("Flame graph as SVG", "flamegraph.svg", "flamegraph", this.queryChanges()),
      download("Flame graph as PNG", "flamegraph.png", () => canvasPng(this.picture())),
      exported("Folded stacks", "stacks.folded", "folded"),
    ];
  }

  private queryChanges(): Changes {
    const zoom = parameter(this.options.zoomParameter) || null;
    return { ...TABLE_OPTIONS, zoom, ...this.options.changes() };
  }

  private accept(reply: FlameReply): void {
    const boxes = new FlameBoxes(reply);
    this.boxes = boxes.span > 0 ? boxes : undefined;
    this.nothing.hidden = boxes.span > 0;
    this.hover(undefined);
    this.fitScroller();
    this.cursor = this.boxes?.widestOf(selectedKey());
    const zoom = this.boxes?.path(reply.zoom_depth);
    // A live update keeps the scroll position; a new zoom shows its box under two of its callers.
    if (zoom !== this.shownZoom) this.scrollPast(Math.max(0, reply.zoom_depth - 2));
    this.shownZoom = zoom;
    this.drawBreadcrumbs(boxes);
    this.redraw();
  }

  private onResize(): void {
    this.fitScroller();
    this.update();
  }

  private scene(boxes: FlameBoxes, rowTop: FlameScene["rowTop"]): FlameScene {
    const { value, before, after } = boxes.reply.boxes;
    const total =
      before && after
        ? formatComparison(before[0], after[0], boxes.reply)
        : formatValue(value[0], boxes.reply);
    const rootLabel = `${this.options.rootLabel}: ${total}`;
    return { boxes, rowTop, rootLabel, selectedKey: selectedKey(), matches: currentSearch().keys };
  }

  private redraw(): void {
    this.surface.redraw();
    this.placeMark(this.cursorMark, this.cursor);
  }

  /** Every row, whatever is scrolled into view. */
  private picture(): HTMLCanvasElement {
    const { boxes, options } = this;
    if (!boxes) throw new Error("No samples are selected.");
    const canvas = h("canvas");
    const height = Math.min(TALLEST_PICTURE, boxes.rows.length * ROW_HEIGHT);
    const rowTop = (depth: number) =>
      options.growsUp ? height - (depth + 1) * ROW_HEIGHT : depth * ROW_HEIGHT;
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
    fill(this.breadcrumbs, ...crumbs);
    this.breadcrumbs.scrollLeft = this.breadcrumbs.scrollWidth;
  }

  private contentHeight(): number {
    return Math.max(this.scroller.clientHeight, (this.boxes?.rows.length ?? 0) * ROW_HEIGHT);
  }

  private fitScroller(): void {
    this.filler.style.height = `${this.contentHeight() - this.scroller.clientHeight}px`;
  }

  private rowTop(depth: number): number {
    const fromRoot = depth * ROW_HEIGHT;
    return this.options.growsUp ? this.contentHeight() - fromRoot - ROW_HEIGHT : fromRoot;
  }

  private scrollPast(depth: number): void {
    const room = this.options.growsUp ? this.scroller.clientHeight - ROW_HEIGHT : 0;
    this.scroller.scrollTop = this.rowTop(depth) - room;
  }

  private boxAt(event: MouseEvent): Box | undefined {
    const [x, visibleY] = this.surface.point(event);
    const y = visibleY + this.scroller.scrollTop;
    const fromRoot = this.options.growsUp ? this.contentHeight() - y : y;
    return this.boxes?.at(Math.floor(fromRoot / ROW_HEIGHT), x / this.surface.width);
  }

  private placeMark(mark: HTMLElement, box: Box | undefined): void {
    const { boxes } = this;
    mark.hidden = box === undefined || !boxes;
    if (box === undefined || !boxes) return;
    mark.style.top = `${this.rowTop(boxes.depth(box))}px`;
    mark.style.left = `${100 * boxes.left(box)}%`;
    mark.style.width = `${100 * (boxes.right(box) - boxes.left(box))}%`;
  }

  /** Moves an element and draws nothing, so it costs the same on any profile. */
  private hover(event: MouseEvent | undefined): void {
    const box = event && this.boxAt(event);
    this.placeMark(this.hoverMark, box);
    if (event && box !== undefined && this.boxes) this.describe(event, this.boxes, box);
    else hideTooltip();
  }

  private describe(event: MouseEvent, boxes: FlameBoxes, box: Box): void {
    const { reply } = boxes;
    const { node, value, self, inlined, before, after } = reply.boxes;
    const home = node[box] < 0 ? "" : reply.nodes.package[node[box]];
    showTooltip(
      event,
      boxes.node(box)?.name ?? this.options.rootLabel,
      [
        before && after
          ? ["Cumulative", formatComparison(before[box], after[box], reply)]
          : ["Cumulative", formatWithShare(value[box], reply)],
        self[box] !== 0 && [before ? "Flat change" : "Flat", formatWithShare(self[box], reply)],
        home !== "" && ["Package", home + (reply.nodes.library[node[box]] ? " (library)" : "")],
        inlined[box] === 1 && ["Inlined", "into its caller"],
      ],
      "Double-click to zoom, right-click for more",
    );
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

  private onMenu(event: MouseEvent): void {
    const box = event.target === this.scroller ? this.cursor : this.boxAt(event);
    const node = box === undefined ? undefined : this.boxes?.node(box);
    if (!node) return;
    this.moveTo(box);
    openNodeMenu(node, event, [{ label: "Zoom", shortcut: "+", run: () => this.zoomTo(box) }]);
  }

  private onKey(event: KeyboardEvent): void {
    const { boxes, cursor } = this;
    if (!boxes) return;
    const zoomed = boxes.reply.zoom_depth;
    const step = (next: (from: Box) => Box | undefined) => () =>
      this.moveTo(cursor === undefined ? zoomed : (next(cursor) ?? cursor));
    const toRoot = step((from) => boxes.parent(from));
    const toLeaf = step((from) => boxes.widestChild(from));
    const zoomIn = () => this.zoomTo(cursor);
    const zoomOut = () => this.zoomTo(Math.max(0, zoomed - 1));
    handleKey(event, {
      ArrowUp: this.options.growsUp ? toLeaf : toRoot,
      ArrowDown: this.options.growsUp ? toRoot : toLeaf,
      ArrowLeft: step((from) => boxes.neighbour(from, -1)),
      ArrowRight: step((from) => boxes.neighbour(from, 1)),
      Enter: zoomIn,
      "+": zoomIn,
      "=": zoomIn,
      "-": zoomOut,
      Backspace: zoomOut,
    });
  }
}
