// Every node, linked to the selection and the search. In a comparison, the table of changes.
import type { Totals } from "../core/api";
import { download } from "../core/download";
import { engineParameters, isComparing, isOn } from "../core/profile";
import { query, queryIdentity } from "../core/query";
import { currentSearch } from "../core/search";
import { openNodeMenu, selectedKey, selectNode, showSource } from "../core/selection";
import { parameter, type Changes } from "../core/state";
import type { Component } from "../core/view";
import type { MenuItem } from "../widgets/menu";
import { VirtualTable } from "../widgets/virtual_table";
import "./top.css";
import { compareColumns, costsCsv, topColumns, type TopRow } from "./top_columns";

interface TopReply extends Totals {
  rows: TopRow[];
  row_count: number;
  found?: number;
}

export class TopTable implements Component {
  private readonly table = new VirtualTable<TopRow>({
    label: "Functions",
    empty: "No functions to list.",
    columns: () => {
      if (!this.totals) return [];
      return (this.totals.before === undefined ? topColumns : compareColumns)(this.totals);
    },
    isSelected: (row) => row.key === selectedKey(),
    rowClass: (row) => (row.noise ? "within-noise" : ""),
    onSelect: (row) => {
      this.revealedKey = this.locatedKey = row.key;
      selectNode(row);
    },
    onActivate: (row) => showSource(row),
    onMenu: (row, event) => openNodeMenu(row, event),
    onLoad: ({ count }) => {
      this.isLoading = false;
      this.locatedKey = undefined;
      this.onCount?.(count);
      this.revealSelection();
    },
  });
  readonly element = this.table.element;
  private totals?: Totals;
  /** The selection that the table last scrolled for, and the one whose row it knows. */
  private revealedKey = "";
  private locatedKey?: string;
  private order = "";
  private isLoading = true;
  private finding?: AbortController;

  constructor(private readonly onCount?: (rows: number) => void) {}

  update(): void {
    const [view, changes] = [tableView(), rowChanges()];
    const order = JSON.stringify([changes, engineParameters().toString()]);
    // Other rows are read from the top; a live update is no reason to scroll.
    if (order !== this.order) {
      this.revealedKey = this.order ? selectedKey() : "";
      this.order = order;
      this.isLoading = true;
      this.table.scrollToTop();
    }
    this.table.load(queryIdentity(view, changes), async (offset, limit, signal) => {
      const reply = await query<TopReply>(view, { ...changes, offset, limit }, signal);
      this.totals = reply;
      return { rows: reply.rows, count: reply.row_count };
    });
    if (!this.isLoading) this.revealSelection();
  }

  downloads(): MenuItem[] {
    const { totals } = this;
    if (!totals) return [];
    const text = async () => costsCsv(await this.table.allRows(), totals, ["name"]);
    return [download("Table as CSV", `${tableView()}.csv`, text)];
  }

  private revealSelection(): void {
    const key = selectedKey();
    if (key === this.locatedKey) return;
    const scrolls = key !== this.revealedKey;
    const show = (index: number) =>
      scrolls && index >= 0 ? this.table.reveal(index) : this.table.setCursor(index);
    this.revealedKey = this.locatedKey = key;
    this.finding?.abort();
    const index = this.table.findIndex((row) => row.key === key);
    show(index);
    // The table's own query reports any failure.
    if (index < 0 && key) this.findRow(key).then(show, () => undefined);
  }

  private async findRow(key: string): Promise<number> {
    this.finding = new AbortController();
    const changes = { ...rowChanges(), find: key, limit: 1 };
    return (await query<TopReply>(tableView(), changes, this.finding.signal)).found ?? -1;
  }
}

function tableView(): "compare" | "top" {
  return isComparing() ? "compare" : "top";
}

function rowChanges(): Changes {
  const order = { order: parameter("order") || null, reverse: isOn("reverse") ? "t" : null };
  return { ...currentSearch().terms, ...(isComparing() ? {} : order) };
}
