// The call graph, with pan and zoom.
import { canvasPng, download, exported } from "../core/download";
import { Feed } from "../core/feed";
import { formatCount, formatPlural } from "../core/format";
import { isOn, optionValues, profileMeta } from "../core/profile";
import { query } from "../core/query";
import { currentSearch } from "../core/search";
import { selectedKey } from "../core/selection";
import type { Changes } from "../core/state";
import type { View } from "../core/view";
import { nodeCountControl } from "../top/node_count";
import { button, iconButton, switchControl, viewBar } from "../widgets/controls";
import { d3 } from "../widgets/d3";
import { clamp, fill, h, handleKey } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { whyEmpty } from "../widgets/why_empty";
import "./graph.css";
import { GraphPicture, type GraphReply } from "./graph_picture";
import { GraphLayout } from "./layout";

export const GRAPH_HELP: [string, string][] = [
  ["Drag ← → ↑ ↓", "Pan"],
  ["Wheel + -", "Zoom"],
  ["0", "Fit"],
];

// Unless a node count is set, the graph gives up nodes until it can be read when fitted.
const MOST_NODES = 40;
const FEWEST_NODES = 10;
const LEGIBLE_SCALE = 0.82;

const LARGEST_FIT = 1.2;
const PADDING = 12;
const ZOOM_STEP = 1.3;
const PAN_STEP = 80;

export class GraphView implements View {
  private readonly sheet = h("div", "graph-sheet");
  private readonly stage = h("div", {
    className: "call-graph",
    tabIndex: 0,
    ariaLabel: "Call graph",
  });
  private readonly count = h("span", "muted spacer ellipsis");
  private readonly labels = switchControl(
    "graph_labels",
    "Labels",
    "Hang each function's labels below it",
  );
  private readonly controls = [
    nodeCountControl("As many nodes as fit"),
    switchControl("calltree", "Call tree", "Give each call path its own node"),
    this.labels,
  ];
  readonly element = h(
    "div",
    "panel",
    viewBar(
      ...this.controls.map(({ element }) => element),
      this.count,
      iconButton("minus", "Zoom out (-)", () => this.zoomBy(1 / ZOOM_STEP)),
      iconButton("plus", "Zoom in (+)", () => this.zoomBy(ZOOM_STEP)),
      button("Fit", () => this.fit(), "Show the whole graph (0)"),
    ),
    this.stage,
  );
  private readonly layout = new GraphLayout();
  private readonly feed = new Feed<GraphReply>(this.stage, (reply, signal) =>
    this.draw(reply, signal),
  );
  private readonly target = d3.select<HTMLElement, unknown>(this.stage);
  private readonly zoom = d3.zoom<HTMLElement, unknown>().scaleExtent([0.02, 6]).clickDistance(4);
  private picture?: GraphPicture;
  /** It follows the size of the stage until the person moves it. */
  private isFitted = true;

  constructor() {
    this.stage.append(this.sheet);
    this.zoom.on(
      "zoom",
      ({ transform: { x, y, k } }: { transform: Record<"x" | "y" | "k", number> }) => {
        this.sheet.style.transform = `translate(${x}px, ${y}px) scale(${k})`;
        this.isFitted = false;
      },
    );
    this.target.call(this.zoom).on("dblclick.zoom", null);
    this.stage.onkeydown = (event) => this.onKey(event);
    new ResizeObserver(() => {
      if (this.isFitted) this.fit();
    }).observe(this.stage);
  }

  update(): void {
    for (const control of this.controls) control.update();
    this.labels.element.hidden = profileMeta().label_keys.length === 0;
    this.feed.load("graph", { ...labelChanges(), ...(hasNodeCount() ? {} : { n: MOST_NODES }) });
    this.picture?.mark(selectedKey(), currentSearch().keys);
  }

  downloads(): MenuItem[] {
    const { picture } = this;
    if (!picture) return [];
    return [
      download("Graph as SVG", "graph.svg", () => picture.toSvg()),
      download("Graph as PNG", "graph.png", async () => canvasPng(await picture.toCanvas())),
      exported("Graph as DOT", "graph.dot", "dot"),
    ];
  }

  destroy(): void {
    this.layout.destroy();
  }

  private async draw(reply: GraphReply, signal: AbortSignal): Promise<void> {
    const picture = new GraphPicture(await this.layout.layOut(reply.dot, signal), reply);
    const shown = reply.nodes.length;
    const scale = this.fitScale(picture);
    if (!hasNodeCount() && scale < LEGIBLE_SCALE && shown > FEWEST_NODES) {
      const n = Math.max(FEWEST_NODES, Math.floor(shown * clamp(scale / LEGIBLE_SCALE, 0.7, 0.88)));
      const fewer = await query<GraphReply>("graph", { ...labelChanges(), n }, signal);
      if (fewer.nodes.length < shown) return this.draw(fewer, signal);
    }
    const isSameShape = this.picture?.width === picture.width;
    this.picture = picture;
    this.count.textContent = `${formatCount(shown)} of ${formatPlural(reply.node_count, "node")}`;
    picture.mark(selectedKey(), currentSearch().keys);
    fill(this.sheet, picture.svg);
    fill(this.stage, shown > 0 ? this.sheet : whyEmpty(reply));
    if (this.isFitted || !isSameShape) this.fit();
  }

  private fitScale({ width, height }: GraphPicture): number {
    const { clientWidth, clientHeight } = this.stage;
    const scales = [(clientWidth - 2 * PADDING) / width, (clientHeight - 2 * PADDING) / height];
    return Math.min(LARGEST_FIT, ...scales);
  }

  private fit(): void {
    if (!this.picture) return;
    const scale = this.fitScale(this.picture);
    const x = (this.stage.clientWidth - scale * this.picture.width) / 2;
    const y = (this.stage.clientHeight - scale * this.picture.height) / 2;
    this.zoom.transform(this.target, d3.zoomIdentity.translate(x, y).scale(scale));
    this.isFitted = true;
  }

  private zoomBy(factor: number): void {
    this.zoom.scaleBy(this.target, factor);
  }

  private onKey(event: KeyboardEvent): void {
    const step = PAN_STEP / d3.zoomTransform(this.stage).k;
    const pan = (x: number, y: number) => () =>
      this.zoom.translateBy(this.target, x * step, y * step);
    handleKey(event, {
      ArrowLeft: pan(1, 0),
      ArrowRight: pan(-1, 0),
      ArrowUp: pan(0, 1),
      ArrowDown: pan(0, -1),
      "+": () => this.zoomBy(ZOOM_STEP),
      "=": () => this.zoomBy(ZOOM_STEP),
      "-": () => this.zoomBy(1 / ZOOM_STEP),
      "0": () => this.fit(),
    });
  }
}

function hasNodeCount(): boolean {
  return optionValues("n").length > 0;
}

/** Labels would take the room of as many functions, and the details pane lists them. */
function labelChanges(): Changes {
  return isOn("graph_labels") ? {} : { th: "^" };
}
