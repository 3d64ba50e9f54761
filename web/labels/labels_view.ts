// The label keys, beside every value of the chosen one.
import type { LabelKey, LabelValue, Totals } from "../core/api";
import { csv, download, unscaled } from "../core/download";
import { Feed } from "../core/feed";
import {
  formatChange,
  formatPercent,
  formatPlural,
  formatValue,
  share,
  valueWidth,
} from "../core/format";
import { isOn } from "../core/profile";
import { query, queryIdentity } from "../core/query";
import { navigate, parameter } from "../core/state";
import type { Component, View } from "../core/view";
import { categoryColour } from "../widgets/colour";
import { button, searchField, viewBar } from "../widgets/controls";
import { emptyMessage, fill, h, meter, withShare } from "../widgets/dom";
import { shortcutsOf, type MenuItem } from "../widgets/menu";
import { VirtualTable, type Column } from "../widgets/virtual_table";
import {
  focusOnLabel,
  groupedKeys,
  ignoreLabel,
  labelFilterItems,
  openLabelMenu,
  toggleGrouping,
  type Grouping,
} from "./label_actions";
import "./labels.css";

interface LabelsReply extends Totals {
  labels: LabelKey[];
}

/** How many values a key's overview bar has. */
const OVERVIEW_VALUES = 8;

export class LabelsView implements View {
  readonly element = h("div", "panel labels");
  private readonly keyList = h("nav", { className: "label-keys", ariaLabel: "Label keys" });
  private readonly title = h("h2", "ellipsis");
  private readonly finder = searchField("label_q", "Find a value");
  private readonly groupings = [
    groupingControl("tagroot", "Group at the root", () => this.chosenKey()),
    groupingControl("tagleaf", "Group at the leaves", () => this.chosenKey()),
  ];
  private readonly table = new VirtualTable<LabelValue>({
    label: "Label values",
    empty: "Nothing matches.",
    columns: () => (this.reply ? valueColumns(this.reply) : []),
    onActivate: focusOnLabel,
    keys: (value) => shortcutsOf(labelFilterItems(value)),
    onMenu: (value, event) => openLabelMenu(this.chosenKey(), value, event),
  });
  private readonly values = h(
    "div",
    "panel",
    viewBar(
      this.title,
      h("span", "spacer"),
      ...[this.finder, ...this.groupings].map(({ element }) => element),
    ),
    this.table.element,
  );
  private readonly feed = new Feed<LabelsReply>(this.element, (reply) => this.accept(reply));
  private reply?: LabelsReply;

  update(): void {
    this.feed.load("labels", { limit: OVERVIEW_VALUES, fold: "t" });
    this.finder.update();
    this.showValues();
  }

  downloads(): MenuItem[] {
    const { reply } = this;
    if (!reply?.labels.length) return [];
    const text = async () => {
      const [key, rows] = [this.chosenKey(), await this.table.allRows()];
      return csv([
        ["key", "value", reply.before === undefined ? "total" : "change"],
        ...rows.map(({ text, value }) => [key, text, unscaled(value, reply)]),
      ]);
    };
    return [download("Labels as CSV", "labels.csv", text)];
  }

  private chosenKey(): string {
    const keys = this.reply?.labels.map(({ key }) => key) ?? [];
    return keys.includes(parameter("label")) ? parameter("label") : (keys.at(0) ?? "");
  }

  private accept(reply: LabelsReply): void {
    // A key that folds, such as a goroutine's ID, says least.
    const folds = ({ count, row_count: rows }: LabelKey) => Number(rows < count);
    reply.labels.sort((a, b) => folds(a) - folds(b));
    this.reply = reply;
    fill(this.keyList, ...reply.labels.map((label) => keyButton(label, reply)));
    if (reply.labels.length === 0)
      fill(this.element, emptyMessage("No selected sample has a label."));
    else if (!this.values.isConnected) fill(this.element, this.keyList, this.values);
    this.showValues();
  }

  private showValues(): void {
    const key = this.chosenKey();
    if (!this.values.isConnected) return;
    for (const item of this.keyList.querySelectorAll("button")) {
      item.ariaCurrent = String(item.value === key);
    }
    if (this.title.textContent !== key) this.table.scrollToTop();
    this.title.textContent = key;
    for (const grouping of this.groupings) grouping.update();
    const q = parameter("label_q") || null;
    const changes = { key, q, missing: "t", fold: q || isOn("label_all") ? null : "t" };
    this.table.load(queryIdentity("labels", changes), async (offset, limit, signal) => {
      const { labels } = await query<LabelsReply>("labels", { ...changes, offset, limit }, signal);
      return { rows: labels.at(0)?.values ?? [], count: labels.at(0)?.row_count ?? 0 };
    });
  }
}

function groupingControl(grouping: Grouping, label: string, key: () => string): Component {
  const title = `Add its values to the stacks as frames (${grouping})`;
  const element = button(label, () => toggleGrouping(grouping, key()), title);
  const update = () => (element.ariaPressed = String(groupedKeys(grouping).includes(key())));
  return { element, update };
}

function keyButton({ key, count, total, values }: LabelKey, totals: Totals): HTMLElement {
  const segments = values.map(({ text, value }, index) => {
    const segment = h("span", { title: `${text}: ${formatPercent(value, totals.total)}` });
    segment.style.background = categoryColour(index);
    return withShare(segment, share(value, totals.total));
  });
  return h(
    "button",
    { value: key, onclick: () => navigate({ label: key, label_q: null, label_all: null }) },
    h("strong", "ellipsis", key),
    h("span", "muted", `${formatPlural(count, "value")} · ${formatPercent(total, totals.total)}`),
    h("span", "label-overview", ...segments),
  );
}

function valueColumns(totals: Totals): Column<LabelValue>[] {
  const action = (label: string, title: string, run: () => void) =>
    h("button", { className: "label-action", title, tabIndex: -1, onclick: run }, label);
  return [
    {
      title: totals.before === undefined ? "Total" : "Change",
      width: `${Math.max(96, valueWidth(totals) + 12)}px`,
      isNumber: true,
      cell: ({ value }) =>
        (totals.before === undefined ? formatValue : formatChange)(value, totals),
    },
    {
      title: "",
      width: "220px",
      isNumber: true,
      cell: ({ value }) =>
        meter(formatPercent(value, totals.total), share(value, totals.total), "muted"),
    },
    {
      title: "Value",
      width: "minmax(120px, 1fr)",
      cell: (value) =>
        action(value.text, value.filter ? "Keep only its samples" : "List them all", () =>
          focusOnLabel(value),
        ),
    },
    {
      title: "",
      width: "64px",
      cell: (value) =>
        value.filter !== "" && action("Ignore", "Drop its samples", () => ignoreLabel(value)),
    },
  ];
}
