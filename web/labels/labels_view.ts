// The label keys, beside every value of the chosen one.
import type { LabelKey, LabelValue, Totals } from "../core/api";
import { exported } from "../core/download";
import { Feed } from "../core/feed";
import { formatChange, formatPercent, formatPlural, formatValue, share } from "../core/format";
import { query, queryIdentity } from "../core/query";
import { navigate, parameter } from "../core/state";
import type { View } from "../core/view";
import { categoryColour } from "../widgets/colour";
import { button, showValue, textField, viewBar } from "../widgets/controls";
import { emptyMessage, fill, h, meter, withShare } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { VirtualTable, type Column } from "../widgets/virtual_table";
import {
  focusOnLabel,
  groupedKeys,
  ignoreLabel,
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
  private readonly finder = textField("Find a value");
  private readonly groupings = h("div", "field-row");
  private readonly table = new VirtualTable<LabelValue>({
    label: "Label values",
    empty: "Nothing matches.",
    columns: () => (this.reply ? valueColumns(this.reply) : []),
    onActivate: focusOnLabel,
    onMenu: (value, event) => openLabelMenu(this.chosenKey(), value, event),
  });
  private readonly values = h(
    "div",
    "panel",
    viewBar(this.title, h("span", "spacer"), this.finder, this.groupings),
    this.table.element,
  );
  private readonly feed = new Feed<LabelsReply>(this.element, (reply) => this.accept(reply));
  private reply?: LabelsReply;

  constructor() {
    this.finder.oninput = () => navigate({ label_q: this.finder.value || null }, { replace: true });
  }

  update(): void {
    this.feed.load("labels", { limit: OVERVIEW_VALUES });
    showValue(this.finder, parameter("label_q"));
    this.showValues();
  }

  downloads(): MenuItem[] {
    return [exported("Labels as CSV", "labels.csv", "tags")];
  }

  private chosenKey(): string {
    const keys = this.reply?.labels.map(({ key }) => key) ?? [];
    return keys.includes(parameter("label")) ? parameter("label") : (keys.at(0) ?? "");
  }

  private accept(reply: LabelsReply): void {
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
    fill(
      this.groupings,
      groupingButton("tagroot", key, "Group at the root"),
      groupingButton("tagleaf", key, "Group at the leaves"),
    );
    const changes = { key, q: parameter("label_q") || null };
    this.table.load(queryIdentity("labels", changes), async (offset, limit, signal) => {
      const { labels } = await query<LabelsReply>("labels", { ...changes, offset, limit }, signal);
      return { rows: labels.at(0)?.values ?? [], count: labels.at(0)?.count ?? 0 };
    });
  }
}

function groupingButton(grouping: Grouping, key: string, label: string): HTMLElement {
  const title = `Add its values to the stacks as frames (${grouping})`;
  const element = button(label, () => toggleGrouping(grouping, key), title);
  element.ariaPressed = String(groupedKeys(grouping).includes(key));
  return element;
}

function keyButton({ key, count, total, values }: LabelKey, totals: Totals): HTMLElement {
  const segments = values.map(({ text, value }, index) => {
    const segment = h("span", { title: `${text}: ${formatPercent(value, totals.total)}` });
    segment.style.background = categoryColour(index);
    return withShare(segment, share(value, totals.total));
  });
  return h(
    "button",
    { value: key, onclick: () => navigate({ label: key, label_q: null }) },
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
      width: "96px",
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
      cell: (value) => action(value.text, "Keep only its samples", () => focusOnLabel(value)),
    },
    {
      title: "",
      width: "64px",
      cell: (value) => action("Ignore", "Drop its samples", () => ignoreLabel(value)),
    },
  ];
}
