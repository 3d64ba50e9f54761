import { formatCount, formatPercent, formatPlural } from "../core/format";
import { isOn } from "../core/profile";
import { currentSearch, nextMatch } from "../core/search";
import { selectedKey, selectKey } from "../core/selection";
import { navigate } from "../core/state";
import type { Component, ViewMatches } from "../core/view";
import { searchField, switchControl } from "../widgets/controls";
import { h, handleKey } from "../widgets/dom";
import { icon } from "../widgets/icons";

export class SearchBox implements Component {
  private readonly field = searchField("q", "Search");
  private readonly input = this.field.element;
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

  constructor(
    onLeave: () => void,
    private readonly viewMatches: () => ViewMatches | undefined,
  ) {
    this.regex.element.ariaLabel = "Regular expression";
    this.input.onkeydown = (event) =>
      handleKey(event, {
        Enter: () => this.step(event.shiftKey ? -1 : 1),
        Escape: () => {
          this.input.value = "";
          this.input.dispatchEvent(new Event("input"));
          this.input.blur();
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
    this.field.update();
    this.regex.update();
    this.input.ariaInvalid = String(error !== undefined);
    this.problem.textContent = error ?? "";
    const own = this.viewMatches();
    if (!matches || own) {
      this.result.textContent = (matches && own?.summary) ?? "";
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
    const own = this.viewMatches();
    const key = nextMatch(currentSearch().matches?.keys ?? [], selectedKey(), by);
    if (own) own.step(by);
    else if (key) selectKey(key);
  }
}
