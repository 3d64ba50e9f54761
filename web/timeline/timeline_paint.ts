import { currentSearch } from "../core/search";
import { selectedKey } from "../core/selection";
import { ROW_HEIGHT } from "../flame/flame_paint";
import { fitText, snap } from "../widgets/canvas";
import { categoryColour, mix, nameColour } from "../widgets/colour";
import { themeToken } from "../widgets/theme";
import { timeTicks, type TimeScale } from "../widgets/time_axis";
import type { Box, Item, Lane, TimelineReply } from "./timeline_reply";

const NARROWEST_LABEL = 26;
const NARROWEST_DIVIDED = 5;
const RIBBON_INSET = 5;
/** More would be a wall, and no landmarks. */
const MOST_MARKER_LINES = 40;
/** The cool ones of the palette: orange is the collector's. */
const RUNNING_COLOURS = [1, 3, 5, 6];

export interface TimelineScene {
  reply: TimelineReply;
  rows: Map<number, Box[]>;
  x: TimeScale;
  scrollTop: number;
}

/** Whole pixels, and at least one. */
export function boxEdges(box: Box, x: TimeScale): [number, number] {
  const left = Math.max(-1, Math.round(x(box.start) - 0.25));
  return [left, Math.max(left + 1, Math.min(x.range()[1] + 1, Math.round(x(box.end) + 0.25)))];
}

function itemColour(item: Item): string {
  switch (item.kind) {
    case "frame":
      return nameColour(item.package || item.name, item.library === 1);
    case "span":
      return nameColour(item.name);
    case "running": {
      const thread = Number(item.labels?.find(([key]) => key === "thread")?.[1]) || 0;
      return categoryColour(RUNNING_COLOURS[thread % RUNNING_COLOURS.length]);
    }
    case "gc":
      return themeToken("grew-fill");
    case "blocked":
      return themeToken("neutral-fill");
    case "idle":
      return themeToken("chrome");
    case "trace":
      return mix(themeToken("surface"), themeToken("accent"), 0.3);
    case "marker":
      return themeToken("accent");
    case "message":
      return themeToken("faint");
  }
}

function isFound(item: Item): boolean {
  const { keys } = currentSearch();
  if (!keys) return true;
  return item.kind === "frame" ? keys.has(item.key) : item.found;
}

export class TimelinePainter {
  private readonly styles = new Map<Item, [fill: string, text: string]>();

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly width: number,
    private readonly height: number,
    private readonly scene: TimelineScene,
  ) {}

  paint(): void {
    const { context, scene } = this;
    context.fillStyle = themeToken("line");
    for (const [time] of timeTicks(scene.x))
      context.fillRect(snap(scene.x(time)), 0, 1, this.height);
    for (const lane of scene.reply.lanes) {
      context.fillRect(0, this.topOf(lane.row + lane.rows) - 1, this.width, 1);
    }
    for (const [row, boxes] of scene.rows) {
      const top = this.topOf(row);
      if (top <= -ROW_HEIGHT || top >= this.height) continue;
      const { lane } = boxes[0];
      if (lane.kind === "markers") {
        this.paintMarkers(boxes, top);
        continue;
      }
      // Above a flame chart, the running functions must not look like its root.
      const isRibbon = lane.kind === "samples" && lane.open && row === lane.row;
      for (const box of boxes) this.paintBox(box, top, isRibbon ? RIBBON_INSET : 0);
      if (row === lane.row) this.fadeIdleTime(lane, top);
      if (!isRibbon) for (const box of boxes) this.label(box, ...boxEdges(box, scene.x), top);
    }
    this.paintMarkerLines();
  }

  private topOf(row: number): number {
    return snap(row * ROW_HEIGHT - this.scene.scrollTop);
  }

  private style(item: Item): [fill: string, text: string] {
    let style = this.styles.get(item);
    if (style) return style;
    if (item.kind === "frame" && item.key === selectedKey()) {
      style = [themeToken("accent"), themeToken("on-accent")];
    } else if (isFound(item)) {
      const isQuiet = item.kind === "idle" || item.kind === "blocked";
      style = [itemColour(item), themeToken(isQuiet ? "muted" : "text")];
    } else style = [mix(themeToken("chrome"), itemColour(item), 0.25), themeToken("faint")];
    this.styles.set(item, style);
    return style;
  }

  private paintBox(box: Box, top: number, inset: number): void {
    const { context } = this;
    const [left, right] = boxEdges(box, this.scene.x);
    const height = ROW_HEIGHT - 1 - 2 * inset;
    context.fillStyle = this.style(box.item)[0];
    context.fillRect(left, top + inset, right - left, height);
    if (right - left < NARROWEST_DIVIDED) return;
    context.fillStyle = themeToken("surface");
    context.fillRect(left, top + inset, 1, height);
  }

  private label({ item }: Box, left: number, right: number, top: number): void {
    if (right - left < NARROWEST_LABEL) return;
    const { context } = this;
    context.fillStyle = this.style(item)[1];
    context.fillText(
      fitText(context, item.short, right - left - 8),
      left + 5,
      top + ROW_HEIGHT / 2,
    );
  }

  /** A pixel in which a thread did little is pale. */
  private fadeIdleTime({ busy }: Lane, top: number): void {
    const { context, scene } = this;
    const [from, to] = scene.reply.window.map(scene.x);
    const edge = (pixel: number) => Math.round(from + ((to - from) * pixel) / busy.length);
    context.fillStyle = themeToken("surface");
    busy.forEach((percent, pixel) => {
      if (percent === 0 || percent > 90) return;
      context.globalAlpha = 0.55 * (1 - percent / 100);
      context.fillRect(edge(pixel), top, edge(pixel + 1) - edge(pixel), ROW_HEIGHT - 1);
    });
    context.globalAlpha = 1;
  }

  /** A flag, with as much of its text as fits before the next. */
  private paintMarkers(boxes: Box[], top: number): void {
    const { context, scene } = this;
    boxes.forEach((box, index) => {
      const [left] = boxEdges(box, scene.x);
      const next = boxes.at(index + 1);
      context.fillStyle = this.style(box.item)[0];
      context.fillRect(left, top + 2, 2, ROW_HEIGHT - 5);
      this.label(box, left, next ? scene.x(next.start) : this.width, top);
    });
  }

  private paintMarkerLines(): void {
    const { context, scene } = this;
    const markers = scene.rows.get(0)?.filter(({ item }) => item.kind === "marker") ?? [];
    if (markers.length > MOST_MARKER_LINES) return;
    context.fillStyle = themeToken("accent");
    context.globalAlpha = 0.35;
    for (const box of markers) context.fillRect(boxEdges(box, scene.x)[0], this.topOf(1), 1, 1e4);
    context.globalAlpha = 1;
  }
}
