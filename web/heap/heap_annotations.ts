// What a heap chart shows besides its bands: gaps, markers, readings and the censuses in use.
import { formatDuration } from "../core/format";
import { fitText, snap } from "../widgets/canvas";
import { d3 } from "../widgets/d3";
import { clamp } from "../widgets/dom";
import { themeToken } from "../widgets/theme";
import { MARKER_ROW, type HeapLayout } from "./heap_layout";

type Context = CanvasRenderingContext2D;

const WIDEST_MARKER_NAME = 160;
const HATCH_SPACING = 7;

/** Readings differ by their dashes, since colours belong to the bands. */
export function readingDashes(index: number): number[] {
  return index === 0 ? [] : [5 / index, 3];
}

function strokeUpright(context: Context, x: number, top: number, bottom: number): void {
  context.beginPath();
  context.moveTo(snap(x) + 0.5, top);
  context.lineTo(snap(x) + 0.5, bottom);
  context.stroke();
}

/** Hatches from the census before each run of failures to the one after it. */
export function paintGaps(context: Context, { reply, xs, top, bottom }: HeapLayout): void {
  const { failed } = reply.censuses;
  for (let first = failed.indexOf(1); first >= 0;) {
    const next = failed.indexOf(0, first);
    const left = xs[Math.max(0, first - 1)];
    const width = Math.max(2, xs[next < 0 ? xs.length - 1 : next] - left);
    context.save();
    context.beginPath();
    context.rect(left, top, width, bottom - top);
    context.clip();
    context.beginPath();
    for (let x = left - (bottom - top); x < left + width; x += HATCH_SPACING) {
      context.moveTo(x, bottom);
      context.lineTo(x + bottom - top, top);
    }
    context.strokeStyle = themeToken("line-strong");
    context.stroke();
    context.fillStyle = themeToken("error");
    context.fillRect(left, top, width, 2);
    context.textAlign = "center";
    if (width > 56) context.fillText("no data", left + width / 2, top + 14);
    context.restore();
    first = next < 0 ? -1 : failed.indexOf(1, next);
  }
}

/** Each has a tick. Those whose names fit in one of two rows also get a line. */
export function paintMarkers(context: Context, layout: HeapLayout): void {
  const rowEnds = [0, 0];
  context.save();
  context.lineWidth = 1;
  context.setLineDash([2, 3]);
  context.strokeStyle = context.fillStyle = themeToken("muted");
  for (const { time, name } of layout.markers) {
    const x = layout.x(time);
    const text = fitText(context, name, WIDEST_MARKER_NAME);
    const { width } = context.measureText(text);
    const left = x + 4 + width > layout.right ? x - 4 - width : x + 4;
    const row = rowEnds.findIndex((end) => end < Math.min(x, left));
    context.fillRect(snap(x), layout.top - 4, 1, 4);
    if (row < 0) continue;
    const y = layout.top - 3 - (row + 0.5) * MARKER_ROW;
    rowEnds[row] = Math.max(x, left + width) + 8;
    context.fillText(text, left, y);
    strokeUpright(context, x, y - 5, layout.bottom);
  }
  context.restore();
}

export function paintReadings(context: Context, { readings, x, y }: HeapLayout): void {
  context.save();
  context.lineWidth = 1.25;
  context.lineJoin = "round";
  context.strokeStyle = themeToken("text");
  readings.forEach(({ time, value }, index) => {
    context.setLineDash(readingDashes(index));
    context.beginPath();
    d3.line().context(context)(time.map((at, point) => [x(at), y(value[point])]));
    context.stroke();
  });
  context.restore();
}

/** A line through each census in use, and a tag on the axis. */
export function paintCensusMarks(context: Context, layout: HeapLayout): void {
  const { census, base_census: base } = layout.reply;
  const [start, end] = layout.x.domain();
  const marks = [
    { at: base, prefix: "Before " },
    { at: census, prefix: base ? "After " : "" },
  ];
  context.save();
  for (const { at, prefix } of marks) {
    if (!at || at.time < start || at.time > end) continue;
    const x = layout.x(at.time);
    const text = prefix + formatDuration(at.time);
    const width = context.measureText(text).width + 12;
    const left = clamp(x - width / 2, 0, layout.right + 10 - width);
    const colour = themeToken(at === base ? "muted" : "accent");
    for (const [style, lineWidth] of [[themeToken("surface"), 3] as const, [colour, 1] as const]) {
      context.strokeStyle = style;
      context.lineWidth = lineWidth;
      strokeUpright(context, x, layout.top, layout.bottom + 5);
    }
    context.fillStyle = colour;
    context.beginPath();
    context.roundRect(left, layout.bottom + 4, width, 17, 4);
    context.fill();
    context.fillStyle = themeToken("on-accent");
    context.fillText(text, left + 6, layout.bottom + 13);
  }
  context.restore();
}
