import { formatChange, formatPercent } from "../core/format";
import { canvasFont, fitName, fitText, snap, textWidth } from "../widgets/canvas";
import { changeColour, mix, nameColour } from "../widgets/colour";
import { clamp } from "../widgets/dom";
import { themeToken } from "../widgets/theme";
import type { Box, FlameBoxes } from "./flame_boxes";

export const ROW_HEIGHT = 19;
const NARROWEST_LABEL = 26;
const NARROWEST_WITH_AMOUNT = 110;
const AMOUNT_GAP = 26;
const STRIPE_STEP = 2;
const INLINE_MARK = 6;

export interface FlameScene {
  boxes: FlameBoxes;
  rootLabel: string;
  /** Where the row of a depth begins on the canvas. */
  rowTop: (depth: number) => number;
  /** From a fraction of the zoomed box to a fraction of the canvas. */
  toView: (x: number) => number;
  selectedKey: string;
  /** The keys that the search found. Other boxes fade. */
  matches?: Set<string>;
}

export function paintFlame(
  context: CanvasRenderingContext2D,
  width: number,
  height: number,
  scene: FlameScene,
): void {
  const painter = new FlamePainter(context, width, scene);
  const isInView = (top: number) => top > -ROW_HEIGHT && top < height;
  scene.boxes.rows.forEach((row, depth) => {
    const top = snap(scene.rowTop(depth));
    const childTop = snap(scene.rowTop(depth + 1));
    if (isInView(top)) for (const box of row) painter.paint(box, top);
    if (isInView(childTop)) for (const box of row) painter.paintNarrowChildren(box, childTop);
  });
}

class FlamePainter {
  private readonly nodeColours: (string | undefined)[] = [];
  private fill = "";
  private readonly hairline = 1 / devicePixelRatio;

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly width: number,
    private readonly scene: FlameScene,
  ) {}

  paint(box: Box, top: number): void {
    const { context, hairline } = this;
    const { boxes, matches, selectedKey, rootLabel, toView } = this.scene;
    const { nodes, zoom_depth: zoomDepth, boxes: columns } = boxes.reply;
    const node = columns.node[box];
    const from = box < zoomDepth ? 0 : toView(boxes.left(box));
    const to = box < zoomDepth ? 1 : toView(boxes.right(box));
    if (to <= 0 || from >= 1) return;
    const left = snap(Math.max(0, from) * this.width);
    const room = snap(Math.min(1, to) * this.width) - left;
    const width = Math.max(hairline, room > 2 ? room - 1 : room);
    const isFaded = matches ? !matches.has(nodes.key[node]) : box < zoomDepth;
    const isSelected = node >= 0 && nodes.key[node] === selectedKey;

    // In a comparison the colour is the answer, so a match keeps it.
    const isMarked = matches && !isFaded && !columns.before;
    const colour = isMarked ? themeToken("match-fill") : this.colour(box);
    const fill = isFaded ? mix(themeToken("hover"), colour, 0.18) : colour;
    this.fillWith(isSelected ? themeToken("accent") : fill);
    context.fillRect(left, top, width, ROW_HEIGHT - 1);
    if (width < NARROWEST_LABEL) return;

    this.fillWith(themeToken(isSelected ? "on-accent" : isFaded ? "faint" : "text"));
    if (columns.inlined[box]) this.markInlined(left, top);
    const label =
      node < 0
        ? fitText(context, rootLabel, width - 8)
        : fitName(context, nodes.short[node], width - 8);
    if (columns.inlined[box]) context.font = canvasFont("italic");
    context.fillText(label, left + 5, top + ROW_HEIGHT / 2);
    if (columns.inlined[box]) context.font = canvasFont();
    if (node >= 0 && width > NARROWEST_WITH_AMOUNT) {
      const amount = this.amount(box);
      if (textWidth(context, nodes.short[node] + amount) + AMOUNT_GAP > width) return;
      context.globalAlpha = 0.65;
      context.textAlign = "right";
      context.fillText(amount, left + width - 5, top + ROW_HEIGHT / 2);
      context.textAlign = "left";
      context.globalAlpha = 1;
    }
  }

  /** Stripes stand for boxes that are each narrower than a pixel. */
  paintNarrowChildren(box: Box, top: number): void {
    const { context, scene } = this;
    const room = scene.toView(scene.boxes.right(box)) - scene.toView(scene.boxes.left(box));
    if (room * this.width < STRIPE_STEP) return;
    const [left, right] = (scene.boxes.narrowChildren(box) ?? [0, 0]).map((x) =>
      snap(clamp(scene.toView(x), 0, 1) * this.width),
    );
    if (right - left < STRIPE_STEP) return;
    this.fillWith(themeToken("line-strong"));
    for (let x = left; x < right - 1; x += STRIPE_STEP) context.fillRect(x, top, 1, ROW_HEIGHT - 1);
  }

  /** The canvas parses a colour each time that it is set, and a search leaves long runs of one. */
  private fillWith(colour: string): void {
    if (colour !== this.fill) this.context.fillStyle = this.fill = colour;
  }

  private amount(box: Box): string {
    const { reply } = this.scene.boxes;
    const value = reply.boxes.value[box];
    if (value === 0) return "";
    return reply.boxes.before ? formatChange(value, reply) : formatPercent(value, reply.total);
  }

  private colour(box: Box): string {
    const { nodes, boxes } = this.scene.boxes.reply;
    if (boxes.before && boxes.after) {
      if (boxes.noise?.[box]) return themeToken("neutral-fill");
      return changeColour(boxes.before[box], boxes.after[box]);
    }
    const node = boxes.node[box];
    if (node < 0) return themeToken("neutral-fill");
    return (this.nodeColours[node] ??= nameColour(
      nodes.package[node] || nodes.name[node],
      nodes.library[node] === 1,
    ));
  }

  /** A clipped corner. */
  private markInlined(left: number, top: number): void {
    const { context } = this;
    context.globalAlpha = 0.35;
    context.beginPath();
    context.moveTo(left, top);
    context.lineTo(left + INLINE_MARK, top);
    context.lineTo(left, top + INLINE_MARK);
    context.fill();
    context.globalAlpha = 1;
  }
}
