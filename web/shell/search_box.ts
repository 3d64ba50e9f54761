import { formatCount, formatPercent, formatPlural } from "../core/format";
import { isOn } from "../core/profile";
import { currentSearch } from "../core/search";
import { selectedKey } from "../core/selection";
import { navigate, parameter } from "../core/state";
import type { Component } from "../core/view";
import { showValue, switchControl, textField } from "../widgets/controls";
import { h, handleKey } from "../widgets/dom";
import { icon } from "../widgets/icons";

export class SearchBox implements Component {
  private readonly input = textField("Search");
  private readonly result = h("span", { className: "search-result", role: "status" });
  private readonly problem = h("p", { className: "error search-problem", role: "alert" });
  private readonly regex = switchControl("regex", ".*", "Regular expression", () =>
    navigate({ regex: isOn("regex") ? null : "t" }, { replace: true }),
  );
  readonly element = h(
    "div",
    { className: "search", role: "search" },
    icon("search"),
    this.input,
    this.result,
    this.regex.element,
    this.problem,
  );

  constructor(onLeave: () => void) {
    const search = () => navigate({ q: this.input.value || null }, { replace: true });
    this.regex.element.ariaLabel = "Regular expression";
    this.input.oninput = search;
    this.input.onkeydown = (event) =>
      handleKey(event, {
        Enter: () => this.step(event.shiftKey ? -1 : 1),
        Escape: () => {
          this.input.value = "";
          this.input.blur();
          search();
          onLeave();
        },
      });
  }

  focus(): void {
    this.input.focus();
    this.input.select();
  }

  update(): void {
    const { matches, error } = currentSearch();
    showValue(this.input, parameter("q"));
    this.regex.update();
    this.input.ariaInvalid = String(error !== undefined);
    this.problem.textContent = error ?? "";
    if (!matches) {
      this.result.textContent = "";
      return;
    }
    const position = matches.keys.indexOf(selectedKey()) + 1;
    const count = position
      ? `${formatCount(position)} of ${formatCount(matches.count)}`
      : formatPlural(matches.count, "match", "matches");
    const percent = formatPercent(matches.value, matches.total);
    this.result.textContent = matches.count > 0 ? `${count} · ${percent}` : "No matches";
  }

  /** Selects the next match, heaviest first. */
  private step(by: 1 | -1): void {
    const keys = currentSearch().matches?.keys ?? [];
    const at = keys.indexOf(selectedKey());
    const key = keys.at(at < 0 ? Math.min(by, 0) : (at + by) % keys.length);
    if (key) navigate({ sel: key }, { replace: true });
  }
}
