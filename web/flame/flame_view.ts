// The first screen: flame graphs above the linked top table.
import { isComparing, isOn } from "../core/profile";
import { navigate, parameter } from "../core/state";
import type { View } from "../core/view";
import { TopTable } from "../top/top_table";
import { button, selectControl, switchControl, viewBar } from "../widgets/controls";
import { fill, h } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { split } from "../widgets/split";
import { packageSwatch } from "../widgets/swatch";
import { flameDownloads } from "./flame_downloads";
import { FlameGraph } from "./flame_graph";

/** Other roots make another tree, in which the zoom's path means nothing. */
const NO_ZOOM = { zoom: null, callers_zoom: null };

export function toggleInverted(): void {
  navigate({ inverted: isOn("inverted") ? null : "t", ...NO_ZOOM });
}

export function resetZoom(): void {
  navigate(NO_ZOOM);
}

const shape = () => ({ inverted: isOn("inverted") ? "t" : null });
const side = () => ({ side: (isComparing() && parameter("side")) || null });

/** The graphs of each arrangement. */
const ARRANGEMENTS = {
  single: () => [new FlameGraph({ changes: () => ({ ...shape(), ...side() }) })],
  "side-by-side": () => [
    new FlameGraph({ rootLabel: "Before", changes: () => ({ ...shape(), side: "before" }) }),
    new FlameGraph({ rootLabel: "After", changes: () => ({ ...shape(), side: "after" }) }),
  ],
  pivot: () => [
    new FlameGraph({
      rootLabel: "Callers",
      zoomParameter: "callers_zoom",
      growsUp: true,
      hiddenRows: 2,
      changes: () => ({ pivot: parameter("pivot"), inverted: "t", ...side() }),
    }),
    new FlameGraph({
      rootLabel: "Callees",
      hiddenRows: 1,
      changes: () => ({ pivot: parameter("pivot"), ...side() }),
    }),
  ],
};

function wantedArrangement(): keyof typeof ARRANGEMENTS {
  if (parameter("pivot")) return "pivot";
  return isComparing() && isOn("split") ? "side-by-side" : "single";
}

export class FlameView implements View {
  readonly element: HTMLElement;
  private readonly stage = h("div");
  private readonly trail = h("div", "flame-trail");
  private readonly table = new TopTable();
  private readonly legend = h(
    "span",
    "flame-legend",
    "less",
    h("span", { className: "change-scale", role: "img", ariaLabel: "from blue to orange" }),
    "more",
  );
  private readonly packages = h(
    "span",
    { className: "flame-legend", title: "Each package has its own colour" },
    packageSwatch({ name: "main", package: "", library: 0 }),
    "Own code",
    packageSwatch({ name: "runtime", package: "", library: 1 }),
    "Libraries",
  );
  private readonly widths = selectControl("side", "What a box's width measures", () => [
    ["", "Width: automatic"],
    ["both", "Width: before + after"],
    ["before", "Width: before"],
    ["after", "Width: after"],
    ["change", "Width: change"],
  ]);
  private readonly sideBySide = switchControl("split", "Side by side", "Before beside after");
  private readonly inverted = switchControl(
    "inverted",
    "Inverted",
    "Leaves at the root (i)",
    toggleInverted,
  );
  private readonly leavePivot = button("Back to all stacks", () =>
    navigate({ pivot: null, ...NO_ZOOM }),
  );
  private graphs: FlameGraph[] = [];
  private arrangement = "";

  constructor() {
    const controls = [this.widths, this.sideBySide, this.inverted].map(({ element }) => element);
    const bar = viewBar(this.trail, this.packages, this.legend, ...controls, this.leavePivot);
    this.element = split(h("div", "panel", bar, this.stage), this.table.element, {
      name: "table",
      direction: "column",
      size: "32%",
    });
  }

  update(): void {
    const arrangement = wantedArrangement();
    if (arrangement !== this.arrangement) {
      this.arrangement = arrangement;
      this.graphs = ARRANGEMENTS[arrangement]();
      this.stage.className = `panel flames-${arrangement}`;
      fill(this.stage, ...this.graphs.map(({ element }) => element));
      // Side by side, the two graphs share one zoom.
      const zoomed = arrangement === "pivot" ? this.graphs : this.graphs.slice(-1);
      fill(this.trail, ...zoomed.map(({ breadcrumbs }) => breadcrumbs));
    }
    const isPivot = arrangement === "pivot";
    this.packages.hidden = isComparing();
    this.legend.hidden = !isComparing();
    this.widths.element.hidden = !isComparing() || arrangement === "side-by-side";
    this.sideBySide.element.hidden = !isComparing() || isPivot;
    this.inverted.element.hidden = isPivot;
    this.leavePivot.hidden = !isPivot;
    const parts = [...this.graphs, this.table, this.widths, this.sideBySide, this.inverted];
    for (const part of parts) part.update();
  }

  downloads(): MenuItem[] {
    const pictures = this.graphs.map((graph) => graph.picture());
    const direction = this.arrangement === "pivot" ? "column" : "row";
    return [...flameDownloads(pictures, direction), ...this.table.downloads()];
  }
}
