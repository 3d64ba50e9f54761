// A line for each function over the runs, with its steps. A click compares the runs around one.
import { baseName, formatComparison, formatValue } from "../core/format";
import { selectedKey } from "../core/selection";
import type { BandColours } from "../heap/band_colours";
import { paintReadings } from "../heap/heap_annotations";
import { HeapLayout } from "../heap/heap_layout";
import { paintBands } from "../heap/heap_paint";
import { Surface } from "../widgets/canvas";
import { d3 } from "../widgets/d3";
import { clamp, h } from "../widgets/dom";
import { themeToken } from "../widgets/theme";
import { paintTimeAxis } from "../widgets/time_axis";
import { hideTooltip, showTooltip } from "../widgets/tooltip";
import { asSeries, compareRuns, type Step, type TrendBand, type TrendReply } from "./trend_reply";

/** A step on the canvas. It has no band if it is the total's. */
interface StepMark {
  step: Step;
  band?: TrendBand;
  x: number;
  before: number;
  after: number;
}

const LOOK = { style: "lines", showsReadings: true, showsMarkers: false };
const NEAR_A_STEP = 12;
const TICK_SPACING = 60;

export class TrendChart {
  readonly element = h("div", {
    className: "heap-chart trend-chart",
    role: "img",
    ariaLabel: "Cost in each run",
  });
  private readonly surface = new Surface((context, width, height) => {
    if (!this.reply) return;
    this.layout = new HeapLayout(asSeries(this.reply), LOOK, width, height);
    this.marks = stepMarks(this.reply, this.layout);
    this.paint(context, this.layout);
  });
  private reply?: TrendReply;
  private layout?: HeapLayout;
  private marks: StepMark[] = [];

  constructor(private readonly colours: BandColours) {
    this.element.append(this.surface.canvas);
    this.element.onpointermove = (event) => this.hover(event);
    this.element.onpointerleave = hideTooltip;
    this.element.onclick = (event) => this.click(event);
  }

  show(reply: TrendReply): void {
    this.reply = reply;
    this.colours.assign(asSeries(reply).bands);
    this.surface.redraw();
  }

  private paint(context: CanvasRenderingContext2D, layout: HeapLayout): void {
    const chosen = this.reply?.bands.find(({ key }) => key === selectedKey());
    const isDimmed = ({ name }: { name: string }) => chosen !== undefined && name !== chosen.name;
    paintBands(context, { layout, colours: this.colours, isDimmed });
    paintReadings(context, layout);
    const ticks = layout.x.ticks((layout.right - layout.left) / TICK_SPACING);
    const runs = ticks.filter(Number.isInteger).map((run): [number, string] => [run, `${run}`]);
    paintTimeAxis(context, layout.x, layout.bottom, [], runs);
    context.textAlign = "right";
    context.fillStyle = themeToken("muted");
    context.fillText("Run", layout.left - 8, layout.bottom + 13);
    context.fillText("Total", layout.right, layout.top - 7);
    for (const mark of this.marks) {
      if (mark.band && isDimmed(mark.band)) continue;
      context.strokeStyle = mark.band ? this.colours.of(mark.band.name) : themeToken("text");
      paintStep(context, layout, mark);
    }
  }

  /** The step under the pointer, or else the nearest run and the line there. */
  private under(event: MouseEvent, layout: HeapLayout) {
    const [x, y] = this.surface.point(event);
    const distance = ({ x: at, before, after }: StepMark) =>
      Math.hypot(x - at, y - clamp(y, Math.min(before, after), Math.max(before, after)));
    const nearest = d3.least(this.marks, distance);
    const mark = nearest && distance(nearest) < NEAR_A_STEP ? nearest : undefined;
    const name = layout.bandAt(x, y)?.name;
    const band = this.reply?.bands.find((each) => each.name === name);
    return { mark, band, run: d3.bisectCenter(layout.xs, x) };
  }

  private hover(event: MouseEvent): void {
    const { reply, layout } = this;
    if (!reply || !layout) return;
    const { mark, band, run } = this.under(event, layout);
    const named = (at: number) => `${at + 1}: ${baseName(reply.run_names[at])}`;
    if (mark) {
      const { step } = mark;
      showTooltip(
        event,
        mark.band?.name ?? "Total",
        [
          ["Step", formatComparison(step.before, step.after, reply)],
          ["At run", named(step.run)],
        ],
        "Click to compare the runs on either side",
      );
      return;
    }
    showTooltip(
      event,
      `Run ${named(run)}`,
      [
        band !== undefined && [band.short, formatValue(band.values[run], reply)],
        ["Total", formatValue(reply.totals[run], reply)],
      ],
      run > 0 ? "Click to compare the runs from here on with the earlier ones" : "",
    );
  }

  private click(event: MouseEvent): void {
    if (!this.layout) return;
    const { mark, band, run } = this.under(event, this.layout);
    hideTooltip();
    if (mark) compareRuns(mark.step.compare_runs, mark.band);
    else if (run > 0) compareRuns(`1-${run}:${run + 1}-${this.layout.xs.length}`, band);
  }
}

function stepMarks(reply: TrendReply, layout: HeapLayout): StepMark[] {
  const mark = (step: Step, band?: TrendBand): StepMark => {
    const y = band ? layout.y : layout.readingY;
    return {
      step,
      band,
      x: layout.x(step.run + 0.5),
      before: y(step.before),
      after: y(step.after),
    };
  };
  return [
    ...reply.total_steps.map((step) => mark(step)),
    ...reply.bands.flatMap((band) => band.steps.map((step) => mark(step, band))),
  ];
}

/** The two levels, dashed, and a ring where they meet. */
function paintStep(context: CanvasRenderingContext2D, { xs }: HeapLayout, mark: StepMark): void {
  const { step, x, before, after } = mark;
  context.lineWidth = 1;
  context.setLineDash([3, 3]);
  context.beginPath();
  context.moveTo(xs[step.first], before);
  context.lineTo(x, before);
  context.lineTo(x, after);
  context.lineTo(xs[step.end - 1], after);
  context.stroke();
  context.setLineDash([]);
  context.lineWidth = 2;
  context.fillStyle = themeToken("surface");
  context.beginPath();
  context.arc(x, (before + after) / 2, 5, 0, 2 * Math.PI);
  context.fill();
  context.stroke();
}
