// Every node, linked to the selection and the search. In a comparison, the table of changes.
import type { Totals } from "../core/api";
import { exported } from "../core/download";
import { engineParameters, isComparing, isOn } from "../core/profile";
import { query, queryIdentity } from "../core/query";
import { currentSearch } from "../core/search";
import { openNodeMenu, selectedKey, selectNode, showSource } from "../core/selection";
import { parameter, type Changes } from "../core/state";
import type { Component } from "../core/view";
import type { MenuItem } from "../widgets/menu";
import { VirtualTable } from "../widgets/virtual_table";
import "./top.css";
import { compareColumns, topColumns, type TopRow } from "./top_columns";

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
      this.revealedKey = row.key;
      selectNode(row);
    },
    onActivate: (row) => showSource(row),
    onMenu: (row, event) => openNodeMenu(row, event),
    onLoad: ({ count }) => {
      this.isLoading = false;
      this.onCount?.(count);
      this.revealSelection();
    },
  });
  readonly element = this.table.element;
  private totals?: Totals;
  private revealedKey = "";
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
    return [exported("Table as CSV", `${tableView()}.csv`, tableView())];
  }

  private revealSelection(): void {
    const key = selectedKey();
    if (key === this.revealedKey) return;
    this.revealedKey = key;
    this.finding?.abort();
    const index = this.table.findIndex((row) => row.key === key);
    if (index >= 0) this.table.reveal(index);
    else if (key) void this.findAndReveal(key);
  }

  private async findAndReveal(key: string): Promise<void> {
    this.finding = new AbortController();
    const changes = { ...rowChanges(), find: key, limit: 1 };
    // The table's own query reports any failure.
    const reply = await query<TopReply>(tableView(), changes, this.finding.signal).catch(
      () => null,
    );
    if (reply?.found !== undefined && reply.found >= 0) this.table.reveal(reply.found);
  }
}

function tableView(): string {
  return isComparing() ? "compare" : "top";
}

function rowChanges(): Changes {
  const order = { order: parameter("order") || null, reverse: isOn("reverse") ? "t" : null };
  return { ...currentSearch().terms, ...(isComparing() ? {} : order) };
}
