// The frame of the source, disassembly and peek views: a choice of functions, and a section for each.
import type { Costs, NodeName, Totals } from "../core/api";
import { parseExactFilter } from "../core/exact_filter";
import { formatComparison, formatCount, formatPlural, formatWithShare } from "../core/format";
import { optionValues } from "../core/profile";
import { currentSearch } from "../core/search";
import { escapeExpression, openNodeMenu, selectedKey } from "../core/selection";
import { navigate, parameter, type Changes } from "../core/state";
import type { Component } from "../core/view";
import { button, form, iconButton, showValue, textField, viewBar } from "../widgets/controls";
import { emptyMessage, fill, h, type Child } from "../widgets/dom";
import "./source.css";

export interface ChosenReply<Entry> extends Totals {
  function_count: number;
  functions: Entry[];
}

const PAGE_SIZE = 10;

function listingLimit(): number {
  return Number(parameter("listings")) || PAGE_SIZE;
}

/** What was typed, else the selection, the search, or as in pprof the focus. Else the hottest. */
export function chosenFunctions(): Changes {
  if (parameter("match")) return { match: parameter("match") };
  if (selectedKey()) return { key: selectedKey() };
  const { q, regex } = currentSearch().terms;
  if (typeof q === "string") return { match: regex ? q : `(?i)${escapeExpression(q)}` };
  const focus = optionValues("f").at(-1);
  const exact = parseExactFilter(focus ?? "");
  if (exact?.key) return { key: exact.key };
  return { match: exact ? escapeExpression(exact.name) : (focus ?? null) };
}

export class FunctionList implements Component {
  private readonly field = textField("Functions to show", "Functions (regular expression)");
  private readonly hottest = button("Show the hottest", () =>
    navigate({ match: null, sel: null, line: null }),
  );
  private readonly count = h("span", "muted spacer");
  private readonly content = h("div", { className: "scroller listings", tabIndex: 0 });
  readonly body = h("div", "panel", this.content);
  readonly element: HTMLElement;

  constructor(...controls: Child[]) {
    const choose = () => navigate({ match: this.field.value || null, line: null, listings: null });
    const chooser = form("field-row function-chooser", choose, this.field, this.hottest);
    this.element = h("div", "panel", viewBar(chooser, this.count, ...controls), this.body);
  }

  update(): void {
    showValue(this.field, parameter("match"));
    this.hottest.hidden = !parameter("match") && !selectedKey();
  }

  /** The parameters of a query for the chosen functions. */
  chosen(): Changes {
    return { ...chosenFunctions(), limit: listingLimit() };
  }

  /** `count` functions match, of which the sections are about the hottest. */
  show(sections: HTMLElement[], count: number): void {
    const isCut = listingLimit() < count;
    const showMore = () => navigate({ listings: 2 * listingLimit() }, { replace: true });
    this.count.textContent =
      (isCut ? `The hottest ${formatCount(listingLimit())} of ` : "") +
      formatPlural(count, "function");
    fill(
      this.content,
      ...sections,
      sections.length === 0 && emptyMessage("No sampled function matches."),
      isCut && emptyMessage(button("Show more", showMore)),
    );
  }
}

/** A section's title, with "flat 30ms (12%) · cum 50ms (20%)". */
export function costHeader(
  { short, name }: Pick<NodeName, "short" | "name">,
  costs: Costs,
  totals: Totals,
  ...actions: Child[]
): HTMLElement {
  const { before_cum: before, after_cum: after } = costs;
  const summary =
    before === undefined || after === undefined
      ? `flat ${formatWithShare(costs.flat, totals)} · cum ${formatWithShare(costs.cum, totals)}`
      : `cum ${formatComparison(before, after, totals)}`;
  return h(
    "header",
    "",
    h("h2", { className: "ellipsis", title: name }, short),
    h("span", "number muted", summary),
    h("span", "spacer"),
    ...actions,
  );
}

/** The same, with the function's menu. */
export function functionHeader(
  node: NodeName & Costs,
  totals: Totals,
  ...actions: Child[]
): HTMLElement {
  const openMenu = (event: MouseEvent) => openNodeMenu(node, event);
  const more = iconButton("more", "Filters and more", openMenu);
  const header = costHeader(node, node, totals, ...actions, more);
  header.oncontextmenu = openMenu;
  return header;
}
