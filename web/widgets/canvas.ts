import { h } from "./dom";
import { THEME_EVENT, themeToken } from "./theme";

export type Paint = (context: CanvasRenderingContext2D, width: number, height: number) => void;

/**
 * A canvas as large as the style sheet makes it, sharp at any pixel ratio. It paints in CSS
 * pixels, and again whenever its size or the theme changes.
 */
export class Surface {
  readonly canvas = h("canvas");
  width = 0;
  height = 0;

  constructor(
    private readonly paint: Paint,
    onResize?: () => void,
  ) {
    new ResizeObserver(() => {
      this.redraw();
      onResize?.();
    }).observe(this.canvas);
    this.canvas.addEventListener(THEME_EVENT, () => this.redraw());
  }

  redraw(): void {
    this.width = this.canvas.clientWidth;
    this.height = this.canvas.clientHeight;
    paintCanvas(this.canvas, this.width, this.height, this.paint);
  }

  /** Where the event is, from the top left corner. */
  point(event: MouseEvent): [number, number] {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }
}

/** Of the painting in progress. Asking the window is slow, and `snap` would for each box. */
let pixelRatio = 1;

/** Sizes any canvas, clears it to the background and paints it. */
export function paintCanvas(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
  paint: Paint,
): void {
  const context = canvas.getContext("2d");
  if (!context || width === 0 || height === 0) return;
  pixelRatio = devicePixelRatio;
  const [columns, rows] = [width, height].map((size) => Math.round(size * pixelRatio));
  if (canvas.width !== columns) canvas.width = columns;
  if (canvas.height !== rows) canvas.height = rows;
  context.save();
  context.scale(pixelRatio, pixelRatio);
  context.fillStyle = themeToken("surface");
  context.fillRect(0, 0, width + 1, height + 1);
  context.font = canvasFont();
  context.textBaseline = "middle";
  context.textRendering = "optimizeSpeed"; // no ligatures
  paint(context, width, height);
  context.restore();
}

export function canvasFont(style = ""): string {
  return `${style} 11.5px ${themeToken("sans")}`;
}

/** To the nearest edge between the screen's pixels, while painting. */
export function snap(position: number): number {
  return Math.round(position * pixelRatio) / pixelRatio;
}

const characterWidths = new Map<string, number>();

/** From a cache, since measuring thousands of labels would take longer than drawing them. */
function characterWidth(context: CanvasRenderingContext2D, character: string): number {
  let width = characterWidths.get(character);
  if (width === undefined)
    characterWidths.set(character, (width = context.measureText(character).width));
  return width;
}

/** In `canvasFont`. */
export function textWidth(context: CanvasRenderingContext2D, text: string): number {
  let width = 0;
  for (const character of text) width += characterWidth(context, character);
  return width;
}

/** As much of `text` as fits in `width`, in `canvasFont`. */
export function fitText(context: CanvasRenderingContext2D, text: string, width: number): string {
  const beforeEllipsis = width - characterWidth(context, "…");
  let used = 0;
  let kept = "";
  for (const character of text) {
    used += characterWidth(context, character);
    if (used > width) return kept.length > 1 ? `${kept}…` : "";
    if (used <= beforeEllipsis) kept += character;
  }
  return text;
}

/** A package, class or namespace, unless a closure or a file's extension follows. */
const QUALIFIER =
  /^(?:\(\*?[\w[\]…]+\)|[\w$<>[\]…]+)(?:\.|::)(?!func\d|gowrap|deferwrap|\d|\{|lambda|operator|(?:c|cc|cpp|go|h|hs|java|js|php|py|rb|rs|s|so|ts)\b)/;

/** Like `fitText`, but a function's name gives up its qualifiers before its own letters. */
export function fitName(context: CanvasRenderingContext2D, name: string, width: number): string {
  let rest = name;
  while (QUALIFIER.test(rest) && fitText(context, rest, width) !== rest) {
    rest = rest.replace(QUALIFIER, "");
  }
  return fitText(context, rest, width);
}
