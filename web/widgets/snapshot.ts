// A picture of a part of the page, for views whose axes and names are text beside their canvas.
import { paintCanvas } from "./canvas";
import { d3 } from "./d3";
import { h } from "./dom";

/** The canvases, backgrounds and text of the elements, where they are on screen. */
export function snapshot(...elements: Element[]): HTMLCanvasElement {
  const boxes = elements.filter(isShown).map((element) => element.getBoundingClientRect());
  const [left = 0, right = 0] = d3.extent(boxes.flatMap((box) => [box.left, box.right]));
  const [top = 0, bottom = 0] = d3.extent(boxes.flatMap((box) => [box.top, box.bottom]));
  const canvas = h("canvas");
  paintCanvas(canvas, right - left, bottom - top, (context) => {
    context.translate(-left, -top);
    for (const element of elements) paintElement(context, element);
  });
  return canvas;
}

function isShown(element: Element): boolean {
  return element.getClientRects().length > 0;
}

function paintElement(context: CanvasRenderingContext2D, element: Element): void {
  if (!isShown(element)) return;
  const style = getComputedStyle(element);
  const { x, y, width, height } = element.getBoundingClientRect();
  context.save();
  if (style.overflow !== "visible") context.clip(new Path2D(`M${x} ${y}h${width}v${height}H${x}z`));
  context.fillStyle = style.backgroundColor;
  context.fillRect(x, y, width, height);
  if (element instanceof HTMLCanvasElement) context.drawImage(element, x, y, width, height);
  context.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  context.fillStyle = style.color;
  for (const child of element.childNodes) {
    if (child instanceof Element) paintElement(context, child);
    else if (child instanceof Text) paintText(context, child);
  }
  context.restore();
}

function paintText(context: CanvasRenderingContext2D, text: Text): void {
  const range = new Range();
  range.selectNode(text);
  const { x, y, height } = range.getBoundingClientRect();
  context.fillText(text.data, x, y + height / 2);
}
