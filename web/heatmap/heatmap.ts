// A column for each second, and the time within it upwards. A range runs up and then to the right.
import {
  ALL_TIMES,
  binStart,
  describeBin,
  onRangeKey,
  selectBins,
  selectedBins,
  type TimeBins,
} from "../activity/time_bins";
import { Feed } from "../core/feed";
import { formatDuration, formatValue } from "../core/format";
import type { Component } from "../core/view";
import { snap, Surface } from "../widgets/canvas";
import { changeColour } from "../widgets/colour";
import { d3 } from "../widgets/d3";
import { clamp, fill, h } from "../widgets/dom";
import { isDark, themeToken } from "../widgets/theme";
import { AXIS_HEIGHT, paintTimeAxis, timeTicks } from "../widgets/time_axis";
import { hideTooltip } from "../widgets/tooltip";
import "./heatmap.css";

interface HeatmapReply extends TimeBins {
  rows: number;
}

const NARROWEST_COLUMN = 3;
const OFFSET_TICKS = 5;
const LEGEND_STEPS = 32;

/** From 0 to 1. It changes in lightness, so it reads without telling hues apart. */
function cellColour(heat: number): string {
  return isDark()
    ? d3.interpolateInferno(0.15 + 0.63 * heat)
    : d3.interpolateOrRd(0.08 + 0.8 * heat);
}

export class Heatmap implements Component {
  readonly surface = new Surface((context) => this.paint(context));
  private readonly ramp = new Surface((context, width, height) => {
    for (let step = 0; step < LEGEND_STEPS; step++) {
      context.fillStyle = cellColour(step / (LEGEND_STEPS - 1));
      context.fillRect(snap((step * width) / LEGEND_STEPS), 0, width, height);
    }
  });
  private readonly hottestLabel = h("span");
  /** For the embedding view to put where it likes. */
  readonly legend = h("span", "heatmap-legend", "0", this.ramp.canvas, this.hottestLabel);
  private readonly offsets = h("div", "heatmap-offsets");
  private readonly scroller = h(
    "div",
    { className: "scroller", tabIndex: 0, role: "group", ariaLabel: "Heatmap" },
    this.surface.canvas,
  );
  readonly element = h("div", "panel heatmap", this.offsets, this.scroller);
  private readonly feed = new Feed<HeatmapReply>(this.element, (reply) => this.accept(reply));
  private reply?: HeatmapReply;
  private hottest = 0;
  /** The cells at which a drag began and is now. */
  private sweep?: [number, number];

  constructor(private readonly column: () => string) {
    const { canvas } = this.surface;
    this.scroller.onkeydown = onRangeKey;
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = () => this.release(true);
    canvas.onpointercancel = () => this.release(false);
    canvas.onpointerleave = hideTooltip;
  }

  update(): void {
    this.feed.load("heatmap", { ...ALL_TIMES, column: this.column() });
    this.surface.redraw();
  }

  private accept(reply: HeatmapReply): void {
    const { values, rows, step } = (this.reply = reply);
    this.hottest = d3.max(values, Math.abs) ?? 0;
    this.legend.hidden = reply.before_values !== undefined;
    this.hottestLabel.textContent = `${formatValue(this.hottest, reply)} per ${formatDuration(step)}`;
    this.surface.canvas.style.minWidth = `${(values.length / rows) * NARROWEST_COLUMN}px`;
    const offsets = d3.range(OFFSET_TICKS + 1).map((tick) => (tick * rows * step) / OFFSET_TICKS);
    fill(this.offsets, ...offsets.map((offset) => h("span", "", formatDuration(offset))));
    this.surface.redraw();
  }

  private cellAt(event: MouseEvent, { values, rows }: HeatmapReply): number {
    const [x, y] = this.surface.point(event);
    const columns = values.length / rows;
    const column = clamp(Math.floor((x / this.surface.width) * columns), 0, columns - 1);
    const row = Math.floor((1 - y / (this.surface.height - AXIS_HEIGHT)) * rows);
    return column * rows + clamp(row, 0, rows - 1);
  }

  private press(event: PointerEvent): void {
    if (event.button !== 0 || !this.reply) return;
    const cell = this.cellAt(event, this.reply);
    const [first, last] = (event.shiftKey && selectedBins(this.reply)) || [cell, cell];
    this.sweep = [cell < first ? last : first, cell];
    this.surface.canvas.setPointerCapture(event.pointerId);
    this.surface.redraw();
  }

  private move(event: PointerEvent): void {
    if (!this.reply) return;
    const cell = this.cellAt(event, this.reply);
    describeBin(event, this.reply, cell, this.sweep ? "" : "Drag, or click and Shift+click");
    if (!this.sweep || this.sweep[1] === cell) return;
    this.sweep[1] = cell;
    this.surface.redraw();
  }

  private release(isChosen: boolean): void {
    const { sweep, reply } = this;
    this.sweep = undefined;
    if (isChosen && sweep && reply) selectBins(reply, ...sweep);
    this.surface.redraw();
  }

  private paint(context: CanvasRenderingContext2D): void {
    const { reply, sweep } = this;
    if (!reply) return;
    const { values, before_values: before, rows, step } = reply;
    const floor = this.surface.height - AXIS_HEIGHT;
    const x = d3.scaleLinear(
      [reply.start, binStart(reply, values.length)],
      [0, this.surface.width],
    );
    const left = (column: number) => snap(x(binStart(reply, column * rows)));
    const bottom = (row: number) => snap(floor * (1 - row / rows));
    const gap = left(1) >= 8 ? 1 : 0;
    const chosen = sweep ? [Math.min(...sweep), Math.max(...sweep)] : selectedBins(reply);

    context.fillStyle = themeToken("chrome");
    for (let column = 0; column * rows < values.length; column++) {
      const recorded = Math.min(rows, Math.ceil((reply.end - reply.start) / step) - column * rows);
      context.fillRect(
        left(column),
        floor,
        left(column + 1) - left(column) - gap,
        bottom(recorded) - floor,
      );
    }
    values.forEach((value, cell) => {
      if (value === 0 && !before?.[cell]) return;
      const [column, row] = [Math.floor(cell / rows), cell % rows];
      context.globalAlpha = !chosen || (cell >= chosen[0] && cell <= chosen[1]) ? 1 : 0.35;
      context.fillStyle = before
        ? changeColour(before[cell], value)
        : cellColour(Math.abs(value) / this.hottest);
      const width = left(column + 1) - left(column) - gap;
      context.fillRect(left(column), bottom(row + 1), width, bottom(row) - bottom(row + 1));
    });
    context.globalAlpha = 1;
    const columnTicks = timeTicks(x).filter(([time]) => time % (rows * step) === 0);
    paintTimeAxis(context, x, floor, [], columnTicks);
    if (chosen && chosen[0] <= chosen[1]) outlineCells(context, chosen, rows, left, bottom);
  }
}

function outlineCells(
  context: CanvasRenderingContext2D,
  [first, last]: number[],
  rows: number,
  left: (column: number) => number,
  bottom: (row: number) => number,
): void {
  const [fromColumn, toColumn] = [first, last].map((cell) => Math.floor(cell / rows));
  const [fromRow, toRow] = [first % rows, (last % rows) + 1];
  const corners = [
    [fromColumn, fromRow],
    ...(fromColumn < toColumn
      ? [
          [fromColumn, rows],
          [toColumn, rows],
        ]
      : []),
    [toColumn, toRow],
    [toColumn + 1, toRow],
    ...(fromColumn < toColumn
      ? [
          [toColumn + 1, 0],
          [fromColumn + 1, 0],
        ]
      : []),
    [fromColumn + 1, fromRow],
  ];
  context.beginPath();
  for (const [column, row] of corners) context.lineTo(left(column), Math.max(1, bottom(row)));
  context.closePath();
  context.strokeStyle = themeToken("accent");
  context.lineWidth = 2;
  context.stroke();
}
