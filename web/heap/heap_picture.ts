import { fitText, paintCanvas } from "../widgets/canvas";
import { h } from "../widgets/dom";
import { themeToken } from "../widgets/theme";
import { readingDashes } from "./heap_annotations";
import { paintHeap, type HeapScene } from "./heap_paint";

const KEY = { width: 340, row: 18, indent: 20 };

/** The chart as it is on screen, with as much of a legend as fits beside it. */
export function heapPicture(scene: HeapScene, width: number, height: number): HTMLCanvasElement {
  const { readings, reply } = scene.layout;
  const canvas = h("canvas");
  paintCanvas(canvas, width + KEY.width, height, (context) => {
    paintHeap(context, scene);
    context.strokeStyle = themeToken("text");
    context.lineWidth = 1;
    [...readings, ...reply.bands].forEach(({ name }, row) => {
      const y = (row + 1) * KEY.row;
      if (row < readings.length) {
        context.setLineDash(readingDashes(row));
        context.stroke(new Path2D(`M${width} ${y}h14`));
      } else {
        context.fillStyle = scene.colours.of(name);
        context.fillRect(width, y - 5, 10, 10);
      }
      context.fillStyle = themeToken("text");
      context.fillText(fitText(context, name, KEY.width - 2 * KEY.indent), width + KEY.indent, y);
    });
  });
  return canvas;
}
