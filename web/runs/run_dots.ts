// The selected function in each run, as dots on one scale, with the interval of its change.
import type { Totals } from "../core/api";
import { Feed } from "../core/feed";
import { changeClass, formatValue } from "../core/format";
import { profileMeta } from "../core/profile";
import { d3 } from "../widgets/d3";
import { fill, h, svg } from "../widgets/dom";
import { formatInterval, noiseClass, type Estimate } from "./estimate";

type Side = "before" | "after";

interface Measure extends Partial<Estimate> {
  /** For each run. null under -mean, where the run has no such sample. */
  values: (number | null)[];
  before?: number;
  after: number;
}

interface RunsReply extends Totals {
  each_run: { name: string; side: Side }[];
  flat?: Measure;
  cum?: Measure;
}

/** Neighbouring runs sit at different heights, so that equal values do not hide each other. */
const HEIGHTS = [9, 5, 13, 7, 11];

export class RunDots {
  readonly element = h("section", { className: "run-dots", ariaLabel: "Runs", hidden: true });
  private readonly feed = new Feed<RunsReply>(this.element, (reply) => this.draw(reply));

  show(key: string): void {
    this.element.hidden = profileMeta().run_count < 2;
    if (!this.element.hidden) this.feed.load("runs", { key, sort: null, n: null, nf: null });
  }

  private draw(reply: RunsReply): void {
    const { flat, cum } = reply;
    this.element.classList.toggle("all-noise", Boolean(flat?.noise && cum?.noise));
    fill(this.element);
    if (!flat || !cum) return;
    if (flat.values.some(Boolean)) this.element.append(...measureParts("Flat", flat, reply));
    if (cum.values.some((value, run) => value !== flat.values[run])) {
      this.element.append(...measureParts("Cumulative", cum, reply));
    }
  }
}

function measureParts(title: string, measure: Measure, reply: RunsReply): HTMLElement[] {
  const [least = 0, most = 0] = d3.extent(measure.values.filter((value) => value !== null));
  const place = d3.scaleLinear([least, most], [0, 100]);
  const { before, after, noise } = measure;
  const colour = `${changeClass(after - (before ?? after))} ${noiseClass(noise)}`;
  const strip = (side: Side, label: string, mean: number) => {
    const dots = reply.each_run.flatMap(({ name, side: own }, run) => {
      const value = measure.values[run];
      if (own !== side || value === null) return [];
      const tip = svg("title", {}, new Text(`${name}: ${formatValue(value, reply)}`));
      const cy = HEIGHTS[run % HEIGHTS.length];
      return [svg("circle", { cx: `${place(value)}%`, cy, r: 3 }, tip)];
    });
    const x = `${place(mean)}%`;
    return [
      h("span", "", label),
      svg(
        "svg",
        { class: side === "after" ? colour : "", role: "img", "aria-label": `${title} ${label}` },
        svg("line", { x1: 0, x2: "100%", y1: 9, y2: 9 }),
        ...dots,
        svg("line", { class: "run-mean", x1: x, x2: x, y1: 1, y2: 17 }),
      ),
    ];
  };
  const strips =
    before === undefined
      ? strip("after", "Runs", after)
      : [...strip("before", "Before", before), ...strip("after", "After", after)];
  const interval = `${noise ? "noise: " : ""}${formatInterval(measure, reply)}`;
  const ends = [least, most].map((value) => h("span", "", formatValue(value, reply)));
  return [
    h(
      "header",
      "",
      h("h3", "", `${title}, in each run`),
      before !== undefined && h("span", { className: colour, title: "95% interval" }, interval),
    ),
    h("div", "run-strip", ...strips, h("div", "run-range", ...ends)),
  ];
}
