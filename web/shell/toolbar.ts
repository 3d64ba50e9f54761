// The sample type, the totals, and the options that shape every view.
import type { Totals } from "../core/api";
import { Feed } from "../core/feed";
import {
  changeClass,
  formatChange,
  formatComparison,
  formatPercent,
  formatValue,
} from "../core/format";
import { isComparing, isOn, sampleType, toggleOption } from "../core/profile";
import type { Component } from "../core/view";
import { noiseClass, totalInterval, type RunStatistics } from "../runs/estimate";
import { button, iconButton, selectControl, switchControl } from "../widgets/controls";
import { fill, h, type Child } from "../widgets/dom";
import { icon } from "../widgets/icons";
import { CompareControl } from "../workspace/compare_control";
import { showFilterEditor } from "./filter_editor";
import { showOptions } from "./options_menu";
import { offeredTypes } from "./suitability";

const GRANULARITIES: [string, string][] = [
  ["", "Functions"],
  ["filefunctions", "Functions by file"],
  ["files", "Files"],
  ["lines", "Lines"],
  ["addresses", "Addresses"],
];

export class Toolbar implements Component {
  readonly element: HTMLElement;
  private readonly totals = h("div", { className: "totals", role: "status", ariaLabel: "Total" });
  private readonly feed: Feed<Totals>;
  private readonly type = selectControl(
    "si",
    "Sample type",
    () => offeredTypes().map(({ type }) => [type, type]),
    () => sampleType()?.type ?? "",
  );
  private readonly comparing = [
    switchControl("swap", "Swap", "Exchange before and after"),
    switchControl("norm", "Normalize", "Scale both sides to the same total"),
  ];
  private readonly sides = h("div", "joined", ...this.comparing.map(({ element }) => element));
  private readonly compare = new CompareControl();
  private readonly inlined = button(
    "Inlined",
    () => toggleOption("noinlines"),
    "Show inlined calls as frames",
  );
  private readonly shaping = [
    switchControl(
      "own",
      "Own code",
      "Fold library frames into their nearest caller of your own (o)",
    ),
    switchControl("collapse", "Collapse recursion", "Show a run of recursive calls once (r)"),
  ];
  private readonly granularity = selectControl("g", "Granularity", () => GRANULARITIES);

  constructor(
    private readonly search: Component,
    onWarnings: (warnings: string[]) => void,
  ) {
    const elements = (parts: Component[]) => parts.map(({ element }) => element);
    const filter = button("Filter", () => showFilterEditor(filter), "Add a filter");
    const options = iconButton("options", "More options", () => showOptions(options));
    filter.prepend(icon("filter"));
    this.feed = new Feed(this.totals, (totals) => {
      fill(this.totals, ...describeTotals(totals));
      onWarnings(totals.warnings ?? []);
    });
    this.element = h(
      "div",
      "toolbar",
      h(
        "div",
        "field-row spacer",
        this.type.element,
        this.totals,
        this.sides,
        this.compare.element,
      ),
      h(
        "div",
        "field-row",
        h("div", "joined", this.inlined, ...elements(this.shaping)),
        this.granularity.element,
        options,
      ),
      h("div", "field-row", filter, search.element),
    );
  }

  update(): void {
    const switches = [...this.comparing, ...this.shaping];
    for (const part of [this.type, this.compare, this.granularity, this.search, ...switches])
      part.update();
    this.sides.hidden = !isComparing();
    this.inlined.ariaPressed = String(!isOn("noinlines"));
    this.feed.load("totals", { sort: null, n: null });
  }
}

function describeTotals(totals: Totals & { runs?: RunStatistics }): Child[] {
  const { before, after, filtered_total: filtered, whole_total: whole } = totals;
  if (before !== undefined && after !== undefined) {
    const change = formatComparison(before, after, totals);
    return [
      h("strong", `${changeClass(after - before)} ${noiseClass(totals.runs?.noise)}`, change),
      isOn("mean") && h("span", "muted", " mean"),
      totals.runs && totalInterval(totals.runs, totals),
    ];
  }
  if (totals.filtered_mean !== undefined) {
    const sum = filtered === whole ? "" : `, over ${formatPercent(filtered, whole)} of the total`;
    return [
      h("strong", "", formatValue(totals.filtered_mean, totals)),
      h("span", "muted", ` mean${sum}`),
    ];
  }
  if (hasGainsAndLosses(totals)) return describeNet(totals);
  const rest =
    filtered === whole
      ? " total"
      : ` of ${formatValue(whole, totals)} (${formatPercent(filtered, whole)})`;
  return [h("strong", "", formatValue(filtered, totals)), h("span", "muted", rest)];
}

/** As in a delta profile. Its percentages are of the gains and the losses added up, as in pprof. */
function hasGainsAndLosses({
  total,
  filtered_total: filtered,
  whole_total: whole,
}: Totals): boolean {
  return !isOn("mean") && total !== (isOn("rel") ? filtered : whole);
}

function describeNet(totals: Totals): Child[] {
  const { total, filtered_total: filtered, whole_total: whole } = totals;
  const ofWhole = filtered === whole ? "" : ` of ${formatChange(whole, totals)}`;
  const rest = `${ofWhole} net; 100% is ${formatValue(total, totals)} of gains and losses`;
  return [h("strong", "", formatChange(filtered, totals)), h("span", "muted", rest)];
}
