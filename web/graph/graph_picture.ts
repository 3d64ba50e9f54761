// Graphviz's SVG, recoloured for the theme and tied to the nodes of the reply.
import type { Costs, NodeName, NodeOrigin, Totals } from "../core/api";
import { changeClass, formatWithShare, share } from "../core/format";
import { openNodeMenu, selectNode, showSource } from "../core/selection";
import { h, handleKey } from "../widgets/dom";
import { themeToken } from "../widgets/theme";
import { hideTooltip, showTooltip } from "../widgets/tooltip";

export type GraphNode = NodeName & NodeOrigin & Costs & { noise?: boolean };

export interface GraphReply extends Totals {
  dot: string;
  nodes: GraphNode[];
  node_count: number;
}

/** What the style sheet decides, and a file must carry itself. */
const PAINT_PROPERTIES = ["fill", "stroke", "stroke-width", "paint-order", "opacity"];
const LONGEST_PNG_SIDE = 8000;

export class GraphPicture {
  readonly width: number;
  readonly height: number;
  private readonly shapes = new Map<SVGElement, GraphNode>();
  /** The keys of each call's two ends. */
  private readonly calls = new Map<Element, (string | undefined)[]>();

  constructor(
    readonly svg: SVGSVGElement,
    readonly reply: GraphReply,
  ) {
    ({ width: this.width, height: this.height } = svg.viewBox.baseVal);
    svg.setAttribute("width", String(this.width));
    svg.setAttribute("height", String(this.height));
    for (const call of svg.querySelectorAll(".call")) {
      // Graphviz titles an edge "N1->N2".
      const ends = call.querySelector("title")?.textContent.match(/\d+/g) ?? [];
      this.calls.set(
        call,
        ends.map((end) => reply.nodes.at(Number(end) - 1)?.key),
      );
    }
    for (const title of svg.querySelectorAll("title")) title.remove();
    reply.nodes.forEach((node, index) => {
      const shape = svg.querySelector<SVGElement>(`#node${index + 1}.function`);
      if (shape) this.bind(shape, node);
    });
  }

  shapeOf(key: string): SVGElement | undefined {
    return [...this.shapes].find(([, node]) => node.key === key)?.[0];
  }

  mark(selectedKey: string, matches: Set<string> | undefined): void {
    for (const [shape, { key }] of this.shapes) {
      shape.classList.toggle("selected", key === selectedKey);
      shape.classList.toggle("faded", matches !== undefined && !matches.has(key));
    }
    for (const [call, ends] of this.calls)
      call.classList.toggle("selected", ends.includes(selectedKey));
  }

  /** A file that looks as the picture does now. */
  toSvg(): Blob {
    const copy = this.svg.cloneNode(true) as SVGSVGElement;
    const copies = copy.querySelectorAll("*");
    this.svg.querySelectorAll("*").forEach((original, index) => {
      const style = getComputedStyle(original);
      for (const name of PAINT_PROPERTIES) {
        copies[index].setAttribute(name, style.getPropertyValue(name));
      }
      copies[index].removeAttribute("style");
    });
    const background = document.createElementNS(copy.namespaceURI, "path");
    background.setAttribute("d", `M0 0H${this.width}V${this.height}H0z`);
    background.setAttribute("fill", themeToken("surface"));
    copy.prepend(background);
    return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
  }

  async toCanvas(): Promise<HTMLCanvasElement> {
    const image = h("img", { src: URL.createObjectURL(this.toSvg()) });
    await image.decode();
    URL.revokeObjectURL(image.src);
    const scale = Math.min(2, LONGEST_PNG_SIDE / Math.max(this.width, this.height));
    const canvas = h("canvas", { width: this.width * scale, height: this.height * scale });
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas;
  }

  private bind(shape: SVGElement, node: GraphNode): void {
    const { reply } = this;
    const isChange = reply.before !== undefined;
    this.shapes.set(shape, node);
    // Or the browser's own tooltip would cover ours.
    for (const link of shape.querySelectorAll("a")) link.replaceWith(...link.childNodes);
    if (isChange && node.cum !== 0) shape.classList.add(changeClass(node.cum));
    if (node.noise) shape.classList.add("is-noise");
    if (!isChange && node.library === 1) shape.classList.add("library");
    shape.style.setProperty("--share", Math.sqrt(share(node.cum, reply.total)).toFixed(3));
    shape.tabIndex = 0;
    shape.role = "button";
    shape.onclick = () => selectNode(node);
    shape.ondblclick = () => showSource(node);
    shape.onkeydown = (event) => handleKey(event, { Enter: () => selectNode(node) });
    shape.oncontextmenu = (event) => openNodeMenu(node, event);
    shape.onmouseleave = hideTooltip;
    shape.onmousemove = (event) =>
      showTooltip(event, node.name, [
        [isChange ? "Flat change" : "Flat", formatWithShare(node.flat, reply)],
        [isChange ? "Cumulative change" : "Cumulative", formatWithShare(node.cum, reply)],
      ]);
  }
}
