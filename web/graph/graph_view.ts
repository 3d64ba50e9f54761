// The call graph.
import { canvasPng, download, exported } from "../core/download";
import { Feed } from "../core/feed";
import { formatCount, formatPlural } from "../core/format";
import { isOn, optionChange, optionValues, profileMeta } from "../core/profile";
import { query } from "../core/query";
import { currentSearch } from "../core/search";
import { FOCUS, runOnSelected, selectedKey } from "../core/selection";
import { navigate, parameter, type Changes } from "../core/state";
import type { View } from "../core/view";
import { nodeCountControl } from "../top/node_count";
import { button, iconButton, switchControl, viewBar } from "../widgets/controls";
import { clamp, fill, h } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { whyEmpty } from "../widgets/why_empty";
import "./graph.css";
import { GraphPicture, type GraphReply } from "./graph_picture";
import { GraphViewport, ZOOM_STEP } from "./graph_viewport";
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

export class GraphView implements View {
  private readonly sheet = h("div", "graph-sheet");
  private readonly stage = h(
    "div",
    { className: "call-graph", tabIndex: 0, ariaLabel: "Call graph" },
    this.sheet,
  );
  private readonly viewport = new GraphViewport(this.stage, this.sheet);
  private readonly summary = h("span", { className: "muted ellipsis", role: "status" });
  private readonly focusOnSelected = button("Focus on it", () => runOnSelected(FOCUS));
  private readonly labels = switchControl(
    "graph_labels",
    "Labels",
    "Hang each function's labels below it",
  );
  private readonly count = nodeCountControl("As many nodes as fit", nodeCount);
  private readonly controls = [
    this.count,
    switchControl("calltree", "Call tree", "Give each call path its own node"),
    this.labels,
  ];
  readonly element = h(
    "div",
    "panel",
    viewBar(
      ...this.controls.map(({ element }) => element),
      this.summary,
      this.focusOnSelected,
      h("span", "spacer"),
      iconButton("minus", "Zoom out (-)", () => this.viewport.zoomBy(1 / ZOOM_STEP)),
      iconButton("plus", "Zoom in (+)", () => this.viewport.zoomBy(ZOOM_STEP)),
      button("Fit", () => this.viewport.fit(), "Show the whole graph (0)"),
    ),
    this.stage,
  );
  private readonly layout = new GraphLayout();
  private readonly feed = new Feed<GraphReply>(this.stage, (reply, signal) =>
    this.accept(reply, signal),
  );
  private picture?: GraphPicture;
  /** The query that the picture answers. */
  private drawn: Changes = {};

  constructor() {
    // The graph has a count of its own, since one that suits it would empty the tables.
    const count = this.count.element as HTMLSelectElement;
    count.onchange = () => navigate({ ...optionChange("n", []), graph_n: count.value || null });
  }

  update(): void {
    for (const control of this.controls) control.update();
    this.labels.element.hidden = profileMeta().label_keys.length === 0;
    this.feed.load("graph", graphChanges());
    this.mark();
    this.viewport.update();
  }

  downloads(): MenuItem[] {
    const { picture } = this;
    if (!picture) return [];
    return [
      download("Graph as SVG", "graph.svg", () => picture.toSvg()),
      download("Graph as PNG", "graph.png", async () => canvasPng(await picture.toCanvas())),
      exported("Graph as DOT", "graph.dot", "dot", this.drawn),
    ];
  }

  destroy(): void {
    this.layout.destroy();
  }

  /** The default fractions give way where they would leave fewer nodes than are wanted. */
  private async accept(reply: GraphReply, signal: AbortSignal): Promise<void> {
    const wanted = Math.min(Number(nodeCount() || FEWEST_NODES), reply.node_count);
    if (reply.nodes.length >= wanted || hasFraction("nf")) {
      return this.draw(reply, graphChanges(), signal);
    }
    const changes = { ...graphChanges(), nf: 0, ...(!hasFraction("ef") && { ef: 0 }) };
    return this.draw(await query<GraphReply>("graph", changes, signal), changes, signal);
  }

  private async draw(reply: GraphReply, changes: Changes, signal: AbortSignal): Promise<void> {
    const picture = new GraphPicture(await this.layout.layOut(reply.dot, signal), reply);
    const shown = reply.nodes.length;
    const scale = this.viewport.fitScale(picture);
    if (!nodeCount() && scale < LEGIBLE_SCALE && shown > FEWEST_NODES) {
      const n = Math.max(FEWEST_NODES, Math.floor(shown * clamp(scale / LEGIBLE_SCALE, 0.7, 0.88)));
      const fewer = await query<GraphReply>("graph", { ...changes, n }, signal);
      if (fewer.nodes.length < shown) return this.draw(fewer, { ...changes, n }, signal);
    }
    this.picture = picture;
    this.drawn = changes;
    fill(this.sheet, picture.svg);
    fill(this.stage, shown > 0 ? this.sheet : whyEmpty(reply));
    this.mark();
    this.viewport.show(picture);
  }

  /** Shows the selection and the matches, and says which of them are not drawn. */
  private mark(): void {
    const { picture } = this;
    const isSelectionLeftOut =
      selectedKey() !== "" && picture?.shapeOf(selectedKey()) === undefined;
    this.focusOnSelected.hidden = !picture || !isSelectionLeftOut;
    if (!picture) return;
    const { keys } = currentSearch();
    const { nodes, node_count: count } = picture.reply;
    const found = new Set(nodes.map(({ key }) => key).filter((key) => keys?.has(key))).size;
    const isCutByFraction =
      hasFraction("nf") && nodes.length < Math.min(Number(nodeCount()), count);
    picture.mark(selectedKey(), found > 0 ? keys : undefined);
    this.summary.textContent = [
      `${formatCount(nodes.length)} of ${formatPlural(count, "node")}`,
      isCutByFraction && "the rest are below the node fraction",
      keys &&
        found < keys.size &&
        `${formatPlural(keys.size - found, "match is", "matches are")} not drawn`,
      isSelectionLeftOut && "the selected function is not drawn",
    ]
      .filter(Boolean)
      .join(" · ");
  }
}

/** Empty while the view chooses. */
function nodeCount(): string {
  return parameter("graph_n") || (optionValues("n").at(-1) ?? "");
}

function hasFraction(name: "nf" | "ef"): boolean {
  return optionValues(name).length > 0;
}

function graphChanges(): Changes {
  // Labels would take the room of as many functions, and the details pane lists them.
  return { n: nodeCount() || MOST_NODES, ...(!isOn("graph_labels") && { th: "^" }) };
}
