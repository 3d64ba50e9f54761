// The selected function: its costs, callers, callees, hottest lines and labels.
import type { Costs, LabelKey, NodeName, NodeOrigin, Totals } from "../core/api";
import { Feed } from "../core/feed";
import {
  abridged,
  baseName,
  changeClass,
  formatComparison,
  formatCount,
  formatWithShare,
} from "../core/format";
import {
  FOCUS,
  openNodeMenu,
  selectedKey,
  selectNode,
  showPivot,
  showSource,
} from "../core/selection";
import type { Component } from "../core/view";
import { focusOnLabel, openLabelMenu } from "../labels/label_actions";
import { RunDots } from "../runs/run_dots";
import { button, iconButton } from "../widgets/controls";
import { emptyMessage, fill, h, type Child } from "../widgets/dom";
import { packageSwatch } from "../widgets/swatch";
import { copyText } from "../widgets/toast";
import { factList } from "../widgets/tooltip";
import { entry, lineEntry, type EntryScale, type QuotedLine } from "./entries";
import { SummaryPanel } from "./summary_panel";
import "./details.css";

type Neighbour = NodeName & NodeOrigin & { value: number };

interface Details extends Totals, NodeName, NodeOrigin, Costs {
  found: boolean;
  file: string;
  callers: Neighbour[];
  callees: Neighbour[];
  lines: QuotedLine[];
  labels: LabelKey[];
  caller_count: number;
  callee_count: number;
  line_count: number;
}

const ENTRIES = 8;
const MORE_ENTRIES = 100;
/** The pane shows the same whatever the table beside it lists. */
const ANY_TABLE = { sort: null, n: null, nf: null };

export class DetailsPane implements Component {
  readonly element = h("aside", { className: "panel details", ariaLabel: "Details" });
  private readonly content = h("div", "scroller");
  private readonly runs = new RunDots();
  private readonly details = new Feed<Details>(this.element, (reply) => this.draw(reply));
  private readonly summary = new SummaryPanel();

  private key = "";
  /** How many entries each section that was extended has, by its title. */
  private readonly lengths = new Map<string, number>();
  private reply?: Details;

  constructor() {
    this.element.append(this.summary.element, this.content);
  }

  update(): void {
    this.summary.show(!selectedKey());
    this.content.hidden = !selectedKey();
    if (selectedKey()) this.load(selectedKey());
    else this.details.cancel();
  }

  private load(key: string): void {
    if (key !== this.key) this.lengths.clear();
    this.key = key;
    const limit = Math.max(ENTRIES, ...this.lengths.values());
    this.details.load("details", { ...ANY_TABLE, key, limit });
    this.runs.show(key);
  }

  /** `entries` are the first of `count`. */
  private section(title: string, entries: HTMLElement[], count: number): Child {
    const shown = entries.slice(0, this.lengths.get(title) ?? ENTRIES);
    const extend = () => {
      this.lengths.set(title, shown.length + MORE_ENTRIES);
      if (this.reply) this.draw(this.reply); // another section may have asked for as many
      this.load(this.key);
    };
    const more =
      count > shown.length &&
      h(
        "button",
        { className: "row-button link-button", onclick: extend },
        `${formatCount(count - shown.length)} more`,
      );
    return (
      count > 0 && h("section", { ariaLabel: title }, h("h3", "ellipsis", title), ...shown, more)
    );
  }

  private draw(details: Details): void {
    const buttons = () => [...this.content.querySelectorAll<HTMLElement>(".row-button")];
    const hadFocus = this.content.contains(document.activeElement);
    // The same function keeps the keyboard's place.
    const place =
      details.key === this.reply?.key ? buttons().findIndex((it) => it.matches(":focus")) : 0;
    this.reply = details;
    if (!details.found) {
      fill(this.content, emptyMessage("The selected function is in none of these samples."));
      return;
    }
    const neighbours = (nodes: Neighbour[]) => nodes.map((node) => neighbourEntry(node, details));
    fill(
      this.content,
      overview(details),
      this.runs.element,
      this.section("Hottest lines", lineEntries(details), details.line_count),
      this.section("Callers", neighbours(details.callers), details.caller_count),
      this.section("Callees", neighbours(details.callees), details.callee_count),
      ...details.labels.map((label) =>
        this.section(`By ${label.key}`, labelEntries(label, details), label.count),
      ),
    );
    this.runs.show(details.key); // a query that began before it was in the page is cancelled
    if (hadFocus) buttons().at(Math.max(0, place))?.focus();
  }
}

function overview(details: Details): HTMLElement {
  const cost = (measure: "flat" | "cum") => {
    const [before, after] = [details[`before_${measure}`], details[`after_${measure}`]];
    if (before === undefined || after === undefined) {
      return formatWithShare(details[measure], details);
    }
    return h("span", changeClass(after - before), formatComparison(before, after, details));
  };
  return h(
    "section",
    "stack details-overview",
    h(
      "header",
      "",
      h("h2", "", details.short),
      iconButton("copy", "Copy the full name", () => void copyText(details.name)),
      iconButton("more", "Filters and more", (event) => openNodeMenu(details, event)),
    ),
    !details.name.endsWith(details.short) && h("code", "details-name", abridged(details.name)),
    factList([
      ["Flat", cost("flat")],
      ["Cumulative", cost("cum")],
      details.package !== "" && [
        "Package",
        h(
          "div",
          { className: "ellipsis", title: details.package },
          packageSwatch(details),
          details.package,
          details.library === 1 && h("span", "muted", " (library)"),
        ),
      ],
      details.file !== "" && ["File", h("span", { title: details.file }, baseName(details.file))],
    ]),
    h(
      "div",
      "field-row",
      details.line_count > 0 && button("Source", () => showSource(details), "Annotated source (s)"),
      button("Callers and callees", () => showPivot(details), "As flame graphs (p)"),
      button("Focus", () => FOCUS.run(details), "Keep only its samples (f)"),
    ),
  );
}

/** A bar is as long as its share of the function's cumulative value. */
function scaleOf(details: Details): EntryScale {
  const { cum, before_cum: before, after_cum: after = 0 } = details;
  return { totals: details, whole: before === undefined ? cum : Math.max(before, after) };
}

function neighbourEntry(node: Neighbour, details: Details): HTMLElement {
  const element = entry([packageSwatch(node), node.short], node.value, scaleOf(details), () =>
    selectNode(node),
  );
  element.title = node.name;
  element.oncontextmenu = (event) => openNodeMenu(node, event);
  return element;
}

function lineEntries(details: Details): HTMLElement[] {
  return details.lines.map((line) => lineEntry(line, line.cum, details, scaleOf(details)));
}

function labelEntries({ key, values }: LabelKey, details: Details): HTMLElement[] {
  return values.map((value) => {
    const element = entry([value.text], value.value, scaleOf(details), () => focusOnLabel(value));
    element.title = `Keep only the samples with ${key} = ${value.text}`;
    element.oncontextmenu = (event) => openLabelMenu(key, value, event);
    return element;
  });
}
