// A history of runs: the chart, above the table of its steps.
import { exported } from "../core/download";
import { Feed } from "../core/feed";
import {
  baseName,
  changeClass,
  formatChange,
  formatGrowth,
  formatPlural,
  formatValue,
} from "../core/format";
import { option, setOption } from "../core/profile";
import { query, queryIdentity } from "../core/query";
import { currentSearch } from "../core/search";
import { openNodeMenu, selectedKey, selectNode } from "../core/selection";
import type { View } from "../core/view";
import { BandColours } from "../heap/band_colours";
import "../heap/heap.css";
import { button, viewBar } from "../widgets/controls";
import { h } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { segments } from "../widgets/segments";
import { split } from "../widgets/split";
import { VirtualTable, type Column } from "../widgets/virtual_table";
import "./runs.css";
import { TrendChart } from "./trend_chart";
import { compareRuns, type StepRow, type TrendReply } from "./trend_reply";

export const TREND_HELP: [string, string][] = [
  ["Click a step", "Compare the runs on either side of it"],
  ["Double-click Enter", "The same, for a row"],
];

const MEASURES: [string, string][] = [
  ["flat", "Flat"],
  ["cum", "Cumulative"],
];

export class TrendView implements View {
  readonly element: HTMLElement;
  private readonly colours = new BandColours();
  private readonly chart = new TrendChart(this.colours);
  private readonly measure = segments(
    "Value",
    MEASURES,
    () => option("sort"),
    (sort) => setOption("sort", sort),
  );
  private readonly summary = h("span", "muted");
  private readonly table = new VirtualTable<StepRow>({
    label: "Steps",
    empty: "No function's cost stepped by more than the runs vary.",
    columns: () => (this.reply ? this.columns(this.reply) : []),
    isSelected: (row) => row.key === selectedKey(),
    onSelect: (row) => selectNode(row),
    onActivate: (row) => compareRuns(row.compare_runs, row),
    onMenu: (row, event) => openNodeMenu(row, event),
  });
  private readonly stage = h("div", "panel", this.chart.element);
  private readonly feed = new Feed<TrendReply>(this.stage, (reply) => {
    this.reply = reply;
    const runs = formatPlural(reply.run_names.length, "run");
    this.summary.textContent = `${runs}, ${formatPlural(reply.row_count, "step")} in functions`;
    this.chart.show(reply);
    this.loadTable();
  });
  private reply?: TrendReply;

  constructor() {
    const above = h("div", "panel", viewBar(this.measure.element, this.summary), this.stage);
    this.element = split(above, this.table.element, {
      name: "step table",
      direction: "column",
      size: "34%",
    });
  }

  update(): void {
    this.measure.update();
    this.feed.load("trend", { key: selectedKey() || null, limit: 0 });
    if (this.reply) this.loadTable();
  }

  downloads(): MenuItem[] {
    return [exported("Steps as CSV", "trend.csv", "trend")];
  }

  /** After the chart, whose colours it takes. */
  private loadTable(): void {
    const { terms } = currentSearch();
    this.table.load(queryIdentity("trend", terms), async (offset, limit, signal) => {
      const reply = await query<TrendReply>("trend", { ...terms, offset, limit }, signal);
      return { rows: reply.rows, count: reply.row_count };
    });
  }

  private columns(reply: TrendReply): Column<StepRow>[] {
    const number = (title: string, cell: Column<StepRow>["cell"]) => ({
      title,
      width: "80px",
      isNumber: true,
      cell,
    });
    const coloured = (row: StepRow, text: string) =>
      h("span", changeClass(row.after - row.before), text);
    const name = (row: StepRow) => {
      const swatch = h("span", "swatch");
      swatch.style.setProperty("--band", this.colours.of(row.name));
      return h("span", { title: row.name }, swatch, row.short);
    };
    const run = (row: StepRow) => `${row.run + 1}: ${baseName(reply.run_names[row.run])}`;
    const compare = (row: StepRow) => {
      const element = button("Compare", () => compareRuns(row.compare_runs, row));
      element.classList.add("trend-compare");
      return element;
    };
    return [
      number("Before", (row) => formatValue(row.before, reply)),
      number("After", (row) => formatValue(row.after, reply)),
      number("Change", (row) => coloured(row, formatChange(row.after - row.before, reply))),
      number("Percent", (row) => coloured(row, formatGrowth(row.before, row.after))),
      { title: "First run with the new cost", width: "minmax(120px, 1fr)", cell: run },
      { title: "Name", width: "minmax(160px, 2fr)", cell: name },
      { title: "", width: "84px", cell: compare },
    ];
  }
}
