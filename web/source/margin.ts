// The costs at the left of a line of source or assembly.
import type { Costs, Totals } from "../core/api";
import { changeClass, formatChange, formatValue, share } from "../core/format";
import { h, withShare, type Child } from "../widgets/dom";

export class Margin {
  private readonly isComparison: boolean;
  private readonly hottest: number;

  /** Heat is relative to the hottest of `rows`. */
  constructor(
    private readonly totals: Totals,
    rows: Costs[],
  ) {
    this.isComparison = totals.before !== undefined;
    this.hottest = rows.reduce((most, { cum }) => Math.max(most, Math.abs(cum)), 0);
  }

  heading(...rest: Child[]): HTMLElement {
    const titles = this.isComparison ? ["Before", "After", "Change"] : ["Flat", "Cum"];
    return h(
      "div",
      "code-row code-head",
      ...titles.map((title) => h("span", "cost", title)),
      ...rest,
    );
  }

  row(costs: Costs, ...rest: Child[]): HTMLElement {
    return h("div", "code-row", ...this.cells(costs), ...rest);
  }

  /** For a line that has one side's cost only, and so no change. */
  rowOfOneSide(costs: Costs, ...rest: Child[]): HTMLElement {
    return this.row({ ...costs, cum: 0 }, ...rest);
  }

  private cells(costs: Costs): HTMLElement[] {
    const text = (value = 0) => value !== 0 && formatValue(value, this.totals);
    const heated = (className: string, value: number, content: Child) =>
      withShare(h("span", `cost heat ${className}`, content), share(value, this.hottest));
    if (!this.isComparison) {
      return [costs.flat, costs.cum].map((value) => heated("", value, text(value)));
    }
    const change = costs.cum !== 0 && formatChange(costs.cum, this.totals);
    return [
      h("span", "cost", text(costs.before_cum)),
      h("span", "cost", text(costs.after_cum)),
      heated(changeClass(costs.cum), costs.cum, change),
    ];
  }
}

/** Brings a row into view, as the only one that is marked. */
export function markRow(row: HTMLElement | undefined): void {
  document.querySelector(".code-row[aria-current]")?.removeAttribute("aria-current");
  row?.setAttribute("aria-current", "location");
  row?.scrollIntoView({ block: "center" });
}
