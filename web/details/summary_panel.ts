// What the details pane shows while nothing is selected: where to look first.
import type { NodeName, NodeOrigin, Totals } from "../core/api";
import { Feed } from "../core/feed";
import { formatComparison, formatCount, formatPercent, formatPlural } from "../core/format";
import { openNodeMenu, selectNode } from "../core/selection";
import { fill, h, type Child } from "../widgets/dom";
import { packageSwatch } from "../widgets/swatch";
import { entry, lineEntry, type EntryScale, type QuotedLine } from "./entries";
import "./summary.css";

type SummaryNode = NodeName & NodeOrigin;

interface SummaryFunction extends SummaryNode {
  value: number;
  edited?: boolean;
  lines: QuotedLine[];
  calls: (SummaryNode & { value: number })[];
}

interface KnownCost {
  title: string;
  advice: string;
  relation: string;
  value: number;
  callers: (SummaryNode & { share: number })[];
}

interface Doubt {
  problem: string;
  remedy: string;
  command: string;
}

interface Summary extends Totals {
  samples: number;
  outcome?: string;
  has_own_code: boolean;
  functions: SummaryFunction[];
  edited_callers?: SummaryFunction[];
  known_costs: KnownCost[];
  doubts: Doubt[];
}

/** The summary is the same however the views beside it list and group their nodes. */
const ANY_VIEW = { sort: null, n: null, nf: null, g: null, own: null };

export class SummaryPanel {
  private readonly content = h("div", "scroller");
  readonly element = h("div", "panel summary", this.content);
  private readonly feed = new Feed<Summary>(this.element, (reply) => this.draw(reply));

  show(isShown: boolean): void {
    this.element.hidden = !isShown;
    if (isShown) this.feed.load("summary", ANY_VIEW);
    else this.feed.cancel();
  }

  private draw(summary: Summary): void {
    const { before, after = 0, filtered_total: total } = summary;
    const scale = {
      totals: summary,
      whole: before === undefined ? total : Math.max(before, after),
    };
    const callers = summary.edited_callers ?? [];
    fill(
      this.content,
      heading(summary),
      section(
        `${summary.has_own_code ? "Your functions" : "Functions"}${summary.outcome ? " that changed" : ""}`,
        summary.functions.map((it) => functionGroup(it, "flat", scale)),
        summary.outcome ? "None changed by enough to tell." : "None has a cost.",
      ),
      section(
        "Edited functions, with all that they call",
        callers.map((it) => functionGroup(it, "cum", scale)),
      ),
      section(
        "Well-known costs",
        summary.known_costs.map((it) => knownGroup(it, scale)),
      ),
      section(
        "How far to trust the recording",
        summary.doubts.map(doubtGroup),
        "No fault was found in it.",
      ),
    );
  }
}

function heading(summary: Summary): HTMLElement {
  const { before, after = 0, outcome, samples, doubts } = summary;
  const facts = [
    before === undefined
      ? samples > 0 && `${formatCount(samples)} samples.`
      : `${formatComparison(before, after, summary)}.`,
    summary.has_own_code
      ? "A function's value takes in the library code that it calls."
      : "Few stacks reach any code of yours.",
  ];
  return h(
    "section",
    "stack details-overview",
    h("h2", "", "Summary"),
    outcome && h("p", "summary-outcome", outcome),
    doubts.length > 0 &&
      h(
        "p",
        "summary-warning",
        `${formatPlural(doubts.length, "doubt")} about the recording, below.`,
      ),
    h("p", "muted", facts.filter(Boolean).join(" ")),
  );
}

function section(title: string, groups: HTMLElement[], ifEmpty?: string): Child {
  const content = groups.length > 0 ? groups : ifEmpty && [h("p", "summary-remark", ifEmpty)];
  return content && h("section", { ariaLabel: title }, h("h3", "ellipsis", title), ...content);
}

/** Makes an element stand for a node. */
function ofNode(node: SummaryNode, element: HTMLElement): HTMLElement {
  element.title = node.name;
  element.oncontextmenu = (event) => openNodeMenu(node, event);
  return element;
}

function functionGroup(
  it: SummaryFunction,
  measure: "flat" | "cum",
  scale: EntryScale,
): HTMLElement {
  const nodeEntry = (node: SummaryNode & { value: number }, ...label: Child[]) =>
    ofNode(
      node,
      entry(label, node.value, scale, () => selectNode(node)),
    );
  return h(
    "div",
    "summary-group",
    nodeEntry(it, packageSwatch(it), it.short, it.edited && h("span", "edited-mark", "edited")),
    ...it.lines.map((line) => lineEntry(line, line[measure], it, scale)),
    ...it.calls.map((call) => nodeEntry(call, h("span", "muted", "calls "), call.short)),
  );
}

function knownGroup(
  { title, advice, relation, value, callers }: KnownCost,
  scale: EntryScale,
): HTMLElement {
  const head = entry([title], value, scale, () => selectNode(callers.at(0)));
  head.toggleAttribute("disabled", callers.length === 0);
  const callerEntry = (caller: KnownCost["callers"][number]) =>
    h(
      "button",
      { className: "row-button details-entry", onclick: () => selectNode(caller) },
      h("span", "ellipsis", h("span", "muted", `${relation} `), caller.short),
      h("span", "muted", formatPercent(caller.share, 1)),
    );
  return h(
    "div",
    "summary-group summary-cost",
    head,
    ...callers.map((caller) => ofNode(caller, callerEntry(caller))),
    value > 0 && h("p", "summary-remark", `${advice}.`),
  );
}

function doubtGroup({ problem, remedy, command }: Doubt): HTMLElement {
  return h(
    "div",
    "summary-doubt",
    h("p", "", `${problem}.`),
    remedy && h("p", "muted", remedy, command ? ": " : ".", command && h("code", "", command)),
  );
}
