// Every band, charted or not, narrowed by the search.
import type { Scale } from "../core/api";
import { changeClass, formatChange, formatDuration, formatValue } from "../core/format";
import { option, optionChange } from "../core/profile";
import { query, queryIdentity } from "../core/query";
import { currentSearch } from "../core/search";
import { navigate, parameter, type Changes } from "../core/state";
import type { Component } from "../core/view";
import { h } from "../widgets/dom";
import { openMenu } from "../widgets/menu";
import { sparkline } from "../widgets/sparkline";
import { VirtualTable, type Column } from "../widgets/virtual_table";
import { bandMenuItems, selectBand, selectedBand, showBandStacks } from "./band_actions";
import type { BandColours } from "./band_colours";
import { pickCensus } from "./censuses";
import type { BandRow, HeapReply } from "./heap_reply";

/** The others order the chart as well. */
const TABLE_ONLY_ORDERS = ["value", "change", "peak"];

export class BandTable implements Component {
  private readonly table = new VirtualTable<BandRow>({
    label: "Bands",
    empty: "No band matches.",
    columns: () => (this.reply ? this.columns(this.reply) : []),
    isSelected: ({ name }) => name === selectedBand(),
    onSelect: ({ name }) => selectBand(name),
    onActivate: showBandStacks,
    onMenu: (row, event) => openMenu(event, [bandMenuItems(row)], row.name),
  });
  readonly element = this.table.element;
  private reply?: HeapReply;
  private narrowing = "";

  constructor(
    private readonly colours: BandColours,
    private readonly onRows: (first: BandRow[], count: number) => void,
  ) {}

  update(): void {
    const changes: Changes = {
      ...currentSearch().terms,
      row_order: rowOrder() || null,
      // The chart asks for its own.
      bands: 1,
      points: 1,
      chart_style: null,
    };
    if (this.narrowing !== JSON.stringify(changes)) this.table.scrollToTop();
    this.narrowing = JSON.stringify(changes);
    this.table.load(queryIdentity("heap", changes), async (offset, limit, signal) => {
      this.reply = await query<HeapReply>("heap", { ...changes, offset, limit }, signal);
      if (offset === 0) this.onRows(this.reply.rows, this.reply.row_count);
      return { rows: this.reply.rows, count: this.reply.row_count };
    });
  }

  /** After the chart has changed its bands or its theme. */
  recolour(): void {
    for (const mark of this.element.querySelectorAll<HTMLElement>("[data-band]")) {
      mark.style.setProperty("--band", this.colours.of(mark.dataset.band ?? ""));
    }
  }

  private coloured({ name }: BandRow, ...children: (Node | string)[]): HTMLElement {
    const element = h("span", { title: name }, ...children);
    element.dataset.band = name;
    element.style.setProperty("--band", this.colours.of(name));
    return element;
  }

  private columns(reply: HeapReply): Column<BandRow>[] {
    const number = (title: string, order: string, cell: Column<BandRow>["cell"]) => ({
      title,
      width: "92px",
      isNumber: true,
      sort: order ? sorting(order, reply) : undefined,
      cell,
    });
    const size = (value?: number) => value !== undefined && formatValue(Math.round(value), reply);
    const difference = ({ value, base_value: base }: BandRow) =>
      value !== undefined && base !== undefined && change(value - base, reply);
    const atCensus = reply.base_census
      ? [
          number("Before", "", (row) => size(row.base_value)),
          number("After", "value", (row) => size(row.value)),
          number("Change", "change", difference),
        ]
      : [number("At census", "value", (row) => size(row.value))];
    return [
      {
        title: "Band",
        width: "minmax(160px, 1fr)",
        sort: sorting("name", reply),
        cell: (row) => this.coloured(row, h("span", "swatch"), row.name),
      },
      {
        title: "Over time",
        width: "minmax(100px, 0.45fr)",
        cell: (row) => this.coloured(row, sparkline(row.sparkline)),
      },
      ...atCensus,
      number("Peak", "peak", (row) => size(row.peak)),
      number("Peak at", "", peakButton),
      number("Mean", "size", (row) => size(row.mean)),
      number("Variation", "variation", (row) => size(row.deviation)),
      number("Growth", "growth", (row) => change(row.growth, reply)),
    ];
  }
}

export function orderChange(order: string): Changes {
  if (TABLE_ONLY_ORDERS.includes(order)) return { row_order: order };
  return { ...optionChange("band_order", [order]), row_order: null };
}

/** Empty while the table has the chart's order. */
function rowOrder(): string {
  return parameter("row_order") || (option("base_census") && !option("band_order") ? "change" : "");
}

function sorting(order: string, reply: HeapReply): Column<BandRow>["sort"] {
  const isActive = order === (rowOrder() || reply.order);
  const direction = order === "name" ? "ascending" : "descending";
  return {
    direction: isActive ? direction : undefined,
    choose: () => navigate(orderChange(order)),
  };
}

function change(amount: number, scale: Scale): HTMLElement {
  return h("span", changeClass(amount), formatChange(amount, scale));
}

function peakButton({ peak_time: time }: BandRow): HTMLElement {
  const onclick = () => pickCensus(time);
  const properties = { className: "link-button", title: "Pick this census", tabIndex: -1, onclick };
  return h("button", properties, formatDuration(time));
}
