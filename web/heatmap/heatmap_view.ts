// The heatmap, above the flame graph of the range that is selected on it.
import { compareWithRest, recordedTime } from "../activity/time_bins";
import { canvasPng, download } from "../core/download";
import { parameter } from "../core/state";
import type { View } from "../core/view";
import { FlameGraph } from "../flame/flame_graph";
import { selectControl, viewBar } from "../widgets/controls";
import { h } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { snapshot } from "../widgets/snapshot";
import { split } from "../widgets/split";
import { Heatmap } from "./heatmap";

export const HEATMAP_HELP: [string, string][] = [
  ["Drag", "Select a time range"],
  ["Shift+click", "Extend the range"],
  ["← →", "Move the range"],
  ["Backspace", "Select all of the time"],
];

const COLUMNS: [string, number][] = [
  ["60s", 60e9],
  ["10s", 10e9],
  ["1s", 1e9],
  ["100ms", 1e8],
  ["10ms", 1e7],
  ["1ms", 1e6],
];
const MOST_COLUMNS = 3600;

/** Those that give at least two columns, and no more than the engine returns. */
function columnChoices(): string[] {
  const whole = recordedTime();
  const fitting = COLUMNS.filter(([, length]) => whole > length && whole <= length * MOST_COLUMNS);
  const nearest = whole > 1e9 ? "60s" : "1ms";
  return fitting.length > 0 ? fitting.map(([name]) => name) : [nearest];
}

/** A second, unless the profile is too short or too long for that. */
function chosenColumn(): string {
  const choices = columnChoices();
  const nearest = choices[recordedTime() > 1e9 ? choices.length - 1 : 0];
  return [parameter("column"), "1s"].find((name) => choices.includes(name)) ?? nearest;
}

export class HeatmapView implements View {
  readonly element: HTMLElement;
  private readonly heatmap = new Heatmap(chosenColumn);
  private readonly flame = new FlameGraph();
  private readonly compare = compareWithRest();
  private readonly columns = selectControl(
    "column",
    "The time in one column",
    () => columnChoices().map((name) => [name, `${name} a column`]),
    chosenColumn,
  );

  constructor() {
    const { heatmap, flame } = this;
    const above = viewBar(this.columns.element, h("span", "spacer"), heatmap.legend);
    const below = viewBar(h("div", "flame-trail", flame.breadcrumbs), this.compare.element);
    this.element = split(
      h("div", "panel", above, heatmap.element),
      h("div", "panel", below, flame.element),
      { name: "flame graph", direction: "column", size: "55%" },
    );
  }

  update(): void {
    for (const part of [this.heatmap, this.flame, this.compare, this.columns]) part.update();
  }

  downloads(): MenuItem[] {
    const picture = () => canvasPng(snapshot(this.heatmap.legend, this.heatmap.element));
    return [download("Heatmap as PNG", "heatmap.png", picture), ...this.flame.downloads()];
  }
}
