// Paints the bands. heap_annotations.ts paints what goes on top of them.
import { fitText, snap } from "../widgets/canvas";
import { d3 } from "../widgets/d3";
import { themeToken } from "../widgets/theme";
import type { BandColours } from "./band_colours";
import { paintCensusAxis, paintGaps, paintMarkers, paintReadings } from "./heap_annotations";
import type { HeapLayout, Layer } from "./heap_layout";
import type { Band } from "./heap_reply";

type Context = CanvasRenderingContext2D;

export interface HeapScene {
  layout: HeapLayout;
  colours: BandColours;
  isDimmed: (band: Band) => boolean;
}

const DIMMED = 0.22;
const LONE_CENSUS_WIDTH = 10;
const LABEL = { height: 16, widest: 320, step: 12 };

/** With the value axis behind them. */
export function paintBands(context: Context, scene: HeapScene): void {
  const { layout } = scene;
  const isLines = layout.look.style === "lines";
  paintValueAxis(context, layout);
  paintGaps(context, layout);
  // The first band goes on top where lines cross.
  for (const layer of [...layout.layers].reverse()) {
    context.globalAlpha = scene.isDimmed(layer.band) ? DIMMED : 1;
    context.fillStyle = context.strokeStyle = scene.colours.of(layer.band.name);
    (isLines ? paintLine : paintArea)(context, layout, layer);
  }
  context.globalAlpha = 1;
}

export function paintHeap(context: Context, scene: HeapScene): void {
  const { layout } = scene;
  paintBands(context, scene);
  paintMarkers(context, layout);
  paintReadings(context, layout);
  paintCensusAxis(context, layout);
  for (const layer of layout.look.style === "lines" ? [] : layout.layers) {
    if (!scene.isDimmed(layer.band)) paintName(context, scene, layer);
  }
}

function paintValueAxis(context: Context, layout: HeapLayout): void {
  context.textAlign = "right";
  for (const [y, label] of layout.valueTicks()) {
    context.fillStyle = themeToken("line");
    context.fillRect(layout.left, snap(y), layout.right - layout.left, 1);
    context.fillStyle = themeToken("muted");
    context.fillText(label, layout.left - 8, y);
  }
  context.textAlign = "left";
}

/** Those with no neighbour to be joined to. */
function lonePoints({ reply, xs }: HeapLayout): number[] {
  const isTaken = (point: number) => reply.censuses.failed[point] === 0;
  return d3.range(xs.length).filter((at) => isTaken(at) && !isTaken(at - 1) && !isTaken(at + 1));
}

function paintArea(context: Context, layout: HeapLayout, { lower, upper }: Layer): void {
  const area = d3
    .area<number>(
      (x) => x,
      (_, point) => lower[point],
      (_, point) => upper[point],
    )
    .defined((_, point) => !layout.reply.censuses.failed[point]);
  context.beginPath();
  area.context(context)(layout.xs);
  for (const point of lonePoints(layout)) {
    const left = layout.xs[point] - LONE_CENSUS_WIDTH / 2;
    context.rect(left, upper[point], LONE_CENSUS_WIDTH, lower[point] - upper[point]);
  }
  context.fill();
}

function paintLine(context: Context, layout: HeapLayout, { upper }: Layer): void {
  const line = d3
    .line<number>(
      (x) => x,
      (_, point) => upper[point],
    )
    .defined((_, point) => !layout.reply.censuses.failed[point]);
  context.lineWidth = 1.75;
  context.lineJoin = "round";
  context.beginPath();
  line.context(context)(layout.xs);
  context.stroke();
  for (const point of lonePoints(layout)) {
    context.fillRect(layout.xs[point] - 2, upper[point] - 2, 4, 4);
  }
}

/** Inside the band, where it has the most room. */
function paintName(context: Context, { layout, colours }: HeapScene, layer: Layer): void {
  const { band, lower, upper } = layer;
  if (!lower.some((y, point) => y - upper[point] >= LABEL.height)) return;
  const text = fitText(context, band.name, LABEL.widest);
  const { width } = context.measureText(text);
  const steps = Math.ceil(width / LABEL.step) + 1;
  const xs = d3.range(layout.left + LABEL.step, layout.right - LABEL.step, LABEL.step);
  const [tops, bottoms] = [upper, lower].map((edge) => xs.map((x) => layout.edgeAt(edge, x)));
  const places = xs.slice(0, -steps).map((x, at) => {
    const top = Math.max(...tops.slice(at, at + steps));
    return { x, top, room: Math.min(...bottoms.slice(at, at + steps)) - top };
  });
  const roomy = places.filter(({ room }) => room >= LABEL.height);
  const best = d3.greatest(roomy, ({ room }) => room);
  if (!best) return;
  const y = best.top + best.room / 2;
  // Hides the lines that would cross the name.
  context.fillStyle = colours.of(band.name);
  context.fillRect(best.x - 2, y - LABEL.height / 2 + 1, width + 2, LABEL.height - 2);
  context.fillStyle = d3.lab(colours.of(band.name)).l > 56 ? "#11151c" : "#ffffff";
  context.fillText(text, best.x, y);
}
