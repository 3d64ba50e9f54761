// What a heap chart shows besides its bands: gaps, markers, readings and the censuses in use.
import { formatDuration } from "../core/format";
import { fitText, snap } from "../widgets/canvas";
import { d3 } from "../widgets/d3";
import { clamp } from "../widgets/dom";
import { themeToken } from "../widgets/theme";
import { paintTimeAxis } from "../widgets/time_axis";
import { MARKER_ROW, type HeapLayout } from "./heap_layout";
import type { Censuses } from "./heap_reply";

type Context = CanvasRenderingContext2D;
type Place = (value: number) => number;

const WIDEST_MARKER_NAME = 160;
const TAG_PADDING = 6;
const HATCH_SPACING = 7;

/** Readings differ by their dashes, since colours belong to the bands. */
export function readingDashes(index: number): number[] {
  return index === 0 ? [] : [5 / index, 3];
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
    context.beginPath();
    context.moveTo(snap(x) + 0.5, y - 5);
    context.lineTo(snap(x) + 0.5, layout.bottom);
    context.stroke();
  }
  context.restore();
}

export function fillTotals(
  context: Context,
  { time, total, failed }: Censuses,
  x: Place,
  y: Place,
): void {
  const area = d3
    .area<number>(x, y(0), (_, point) => y(total[point]))
    .defined((_, point) => !failed[point]);
  context.beginPath();
  area.context(context)(time);
  context.fill();
}

export function paintReadings(context: Context, layout: HeapLayout): void {
  const { readings, x, readingY: y } = layout;
  context.save();
  if (y !== layout.y) {
    // All the bands together, to the lane's scale.
    context.fillStyle = themeToken("line-strong");
    fillTotals(context, layout.reply.censuses, x, y);
  }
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

interface CensusTag {
  x: number;
  text: string;
  colour: string;
  left: number;
  right: number;
}

function censusTags(context: Context, layout: HeapLayout): CensusTag[] {
  const { census, base_census: base } = layout.reply;
  const [start, end] = layout.x.domain();
  const tags = [base, census].flatMap((at) => {
    if (!at || at.time < start || at.time > end) return [];
    const x = layout.x(at.time);
    const text = (at === base ? "Before " : base ? "After " : "") + formatDuration(at.time);
    const width = context.measureText(text).width + 2 * TAG_PADDING;
    const left = clamp(x - width / 2, 0, layout.right + TAG_PADDING - width);
    const colour = themeToken(at === base ? "muted" : "accent");
    return [{ x, text, colour, left, right: left + width }];
  });
  const [first, second] = d3.sort(tags, ({ x }) => x);
  const overlap = tags.length > 1 ? Math.max(0, first.right + 2 - second.left) : 0;
  if (overlap === 0) return tags;
  return [{ ...first, left: first.left - overlap, right: first.right - overlap }, second];
}

/** The time axis, with a tag and a line for each census in use. */
export function paintCensusAxis(context: Context, layout: HeapLayout): void {
  const tags = censusTags(context, layout);
  const { top, bottom } = layout;
  paintTimeAxis(
    context,
    layout.x,
    bottom,
    tags.map(({ left, right }) => [left - 4, right + 4]),
  );
  for (const { x, text, colour, left, right } of tags) {
    context.fillStyle = themeToken("surface");
    context.fillRect(snap(x) - 1, top, 3, bottom - top);
    context.fillStyle = colour;
    context.fillRect(snap(x), top, 1, bottom + 5 - top);
    context.beginPath();
    context.roundRect(left, bottom + 4, right - left, 17, 4);
    context.fill();
    context.fillStyle = themeToken("on-accent");
    context.fillText(text, left + TAG_PADDING, bottom + 13);
  }
}
