// The flame graphs on screen as one file, beside or above each other as they are there.
import { canvasPng, download, exported, exportText } from "../core/download";
import type { Changes } from "../core/state";
import { paintCanvas } from "../widgets/canvas";
import { d3 } from "../widgets/d3";
import { h, svg } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";

export interface FlamePicture {
  title: string;
  /** For the `export` view. */
  changes: Changes;
  paint: () => HTMLCanvasElement;
}

type Direction = "row" | "column";
type Size = [width: number, height: number];

const GAP = 8;
const TITLE_HEIGHT = 24;

/** A graph with no samples has no picture. */
export function flameDownloads(
  graphs: (FlamePicture | undefined)[],
  direction: Direction = "row",
): MenuItem[] {
  const pictures = graphs.filter((picture) => picture !== undefined);
  if (pictures.length === 0) return [];
  return [
    download("Flame graph as SVG", "flamegraph.svg", () => joinedSvg(pictures, direction)),
    download("Flame graph as PNG", "flamegraph.png", () =>
      canvasPng(joinedCanvas(pictures, direction)),
    ),
    exported("Folded stacks", "stacks.folded", "folded"),
  ];
}

/** Where each part begins, and the size of the whole. */
function arrange(sizes: Size[], direction: Direction): { places: Size[]; whole: Size } {
  const along = direction === "row" ? 0 : 1;
  const places = sizes.map((_, index): Size => {
    const start = d3.sum(sizes.slice(0, index), (size) => size[along] + GAP);
    return direction === "row" ? [start, 0] : [0, start];
  });
  const end = (axis: 0 | 1) => Math.max(...sizes.map((size, at) => places[at][axis] + size[axis]));
  return { places, whole: [end(0), end(1)] };
}

function joinedCanvas(pictures: FlamePicture[], direction: Direction): HTMLCanvasElement {
  const parts = pictures.map(({ paint }) => paint());
  const sizes = parts.map((part): Size => [
    part.width / devicePixelRatio,
    part.height / devicePixelRatio,
  ]);
  const { places, whole } = arrange(sizes, direction);
  const canvas = h("canvas");
  paintCanvas(canvas, ...whole, (context) => {
    parts.forEach((part, at) => context.drawImage(part, ...places[at], ...sizes[at]));
  });
  return canvas;
}

async function joinedSvg(pictures: FlamePicture[], direction: Direction): Promise<string> {
  const texts = await Promise.all(pictures.map(({ changes }) => exportText("flamegraph", changes)));
  if (texts.length === 1) return texts[0];
  // As text, because the page's policy refuses the style sheets in them.
  const sizes = texts.map((text): Size => {
    const [, width, height] = /width="(\d+)" height="(\d+)"/.exec(text) ?? [];
    return [Number(width), Number(height) + TITLE_HEIGHT];
  });
  const { places, whole } = arrange(sizes, direction);
  const parts = places.map(([x, y], at) => {
    const look = { x: 10, y: 20, "font-family": "monospace", "font-weight": "bold" };
    const title = new XMLSerializer().serializeToString(
      svg("text", look, new Text(pictures[at].title)),
    );
    const graph = `<g transform="translate(0 ${TITLE_HEIGHT})">${texts[at]}</g>`;
    return `<g transform="translate(${x} ${y})">${title}${graph}</g>\n`;
  });
  const size = `width="${whole[0]}" height="${whole[1]}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size}><rect ${size} fill="#fff"/>\n${parts.join("")}</svg>\n`;
}
