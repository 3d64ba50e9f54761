// Where each band of a reply lies on the canvas.
import type { ScaleLinear } from "d3";
import { formatValue } from "../core/format";
import { d3 } from "../widgets/d3";
import { clamp } from "../widgets/dom";
import { AXIS_HEIGHT, type TimeScale } from "../widgets/time_axis";
import type { Band, HeapReply, Marker, Reading } from "./heap_reply";

export interface HeapLook {
  style: string;
  showsReadings: boolean;
  showsMarkers: boolean;
}

/** The edges of a band at each point, in pixels from the top. A line is its `upper`. */
export interface Layer {
  band: Band;
  lower: number[];
  upper: number[];
}

type ValueScale = ScaleLinear<number, number>;

export const MARKER_ROW = 15;
const MARGIN = { left: 64, right: 12, top: 14 };
const HEADROOM = 1.03;
const TICK_SPACING = 56;
const NEAR_A_LINE = 12;
/** Readings that are `ratio` times the bands would flatten them, and get a lane above instead. */
const LANE = { ratio: 2, share: 0.24, gap: 16 };

export function styleHasReadings(style: string): boolean {
  return style === "area" || style === "lines";
}

export class HeapLayout {
  readonly readings: Reading[];
  readonly markers: Marker[];
  readonly x: TimeScale;
  readonly y: ValueScale;
  /** The same as `y`, unless the readings have a lane. */
  readonly readingY: ValueScale;
  /** Of each point. */
  readonly xs: number[];
  readonly layers: Layer[];
  readonly left = MARGIN.left;
  readonly right: number;
  readonly top: number;
  readonly bottom: number;

  constructor(
    readonly reply: HeapReply,
    readonly look: HeapLook,
    width: number,
    height: number,
  ) {
    this.readings = look.showsReadings && styleHasReadings(look.style) ? reply.readings : [];
    this.markers = look.showsMarkers ? reply.markers : [];
    this.right = width - MARGIN.right;
    this.top = this.markers.length > 0 ? 2 * MARKER_ROW + 6 : MARGIN.top;
    this.bottom = height - AXIS_HEIGHT - 2;
    this.x = d3.scaleLinear(this.timeExtent(), [this.left, this.right]);
    this.xs = reply.censuses.time.map((time) => this.x(time));
    const bandPeak = this.bandPeak();
    const readingPeak = d3.max(this.readings, ({ value }) => d3.max(value)) ?? 0;
    if (bandPeak > 0 && readingPeak > LANE.ratio * bandPeak) {
      const laneBottom = Math.round(this.top + LANE.share * (this.bottom - this.top));
      this.readingY = valueScale(readingPeak, laneBottom, this.top);
      this.y = valueScale(bandPeak, this.bottom, laneBottom + LANE.gap);
    } else {
      this.readingY = this.y = valueScale(Math.max(bandPeak, readingPeak), this.bottom, this.top);
    }
    this.layers = this.stack();
  }

  /** Round in the unit that they are shown in. A stream's axis measures thickness. */
  valueTicks(): [y: number, label: string][] {
    if (this.look.style === "normalized") {
      return [0, 25, 50, 75, 100].map((percent) => [this.y(percent / 100), `${percent}%`]);
    }
    return [...new Set([this.y, this.readingY])].flatMap((y) => {
      const ceiling = y.domain()[1];
      const count = Math.max(2, (y(0) - y(ceiling)) / TICK_SPACING);
      const unit = this.reply.unit === "bytes" ? 1024 ** Math.floor(Math.log2(ceiling) / 10) : 1;
      return d3
        .ticks(0, ceiling / unit, Math.min(count, ceiling))
        .map((tick): [number, string] => [y(tick * unit), formatValue(tick * unit, this.reply)]);
    });
  }

  /** An edge between two points. NaN in a gap, and outside the censuses. */
  edgeAt(edge: number[], x: number): number {
    const { xs } = this;
    const { failed } = this.reply.censuses;
    const next = clamp(d3.bisectLeft(xs, x), 1, xs.length);
    if (next === xs.length || x < xs[0] || failed[next] || failed[next - 1]) return NaN;
    const along = (x - xs[next - 1]) / (xs[next] - xs[next - 1]);
    return edge[next - 1] + along * (edge[next] - edge[next - 1]);
  }

  bandAt(x: number, y: number): Band | undefined {
    const at = (edge: number[]) => (edge.length === 1 ? edge[0] : this.edgeAt(edge, x));
    if (this.look.style !== "lines") {
      return this.layers.find(({ lower, upper }) => at(upper) <= y && y < at(lower))?.band;
    }
    const distance = ({ upper }: Layer) => Math.abs(at(upper) - y);
    const nearest = d3.least(this.layers, distance);
    return nearest && distance(nearest) < NEAR_A_LINE ? nearest.band : undefined;
  }

  private timeExtent(): [number, number] {
    const times = [
      ...this.reply.censuses.time,
      ...this.readings.flatMap(({ time }) => time),
      ...this.markers.map(({ time }) => time),
    ];
    const [first = 0, last = 0] = d3.extent(times);
    return first < last ? [first, last] : [Math.max(0, first - 1e9), first + 1e9];
  }

  private bandPeak(): number {
    const { bands, censuses } = this.reply;
    if (this.look.style === "normalized") return 1;
    if (this.look.style === "lines") return d3.max(bands, ({ values }) => d3.max(values)) ?? 0;
    return d3.max(censuses.total) ?? 0;
  }

  private stack(): Layer[] {
    const ceiling = this.y.domain()[1];
    const { style } = this.look;
    const { total } = this.reply.censuses;
    let floor = total.map((sum) => (style === "stream" ? (ceiling - sum) / 2 : 0));
    return this.reply.bands.map((band) => {
      const lower = floor;
      const upper = band.values.map(
        (value, point) =>
          lower[point] + (style === "normalized" ? value / (total[point] || 1) : value),
      );
      if (style !== "lines") floor = upper;
      const toPixels = (edge: number[]) => edge.map((value) => this.y(value));
      return { band, lower: toPixels(lower), upper: toPixels(upper) };
    });
  }
}

function valueScale(peak: number, bottom: number, top: number): ValueScale {
  return d3.scaleLinear([0, HEADROOM * (peak || 1)], [bottom, top]);
}
