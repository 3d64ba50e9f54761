// The toolbar, the filters, the current view and the details pane.
import { cancelDetachedWork, Feed } from "../core/feed";
import { preference, setPreference } from "../core/preferences";
import { profileMeta } from "../core/profile";
import { updateSearch, type Matches } from "../core/search";
import { followSelection } from "../core/selection";
import { currentView, navigate, notifyStateChange, parameter } from "../core/state";
import type { Component, View, ViewEntry } from "../core/view";
import { DetailsPane } from "../details/details_pane";
import { findView, firstView, STRIPS } from "../registry";
import { fill, h } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { split } from "../widgets/split";
import { showToast } from "../widgets/toast";
import { hideTooltip } from "../widgets/tooltip";
import { FilterChips } from "./filter_chips";
import { Notices } from "./notices";
import { SearchBox } from "./search_box";
import { mendOptions, viewOrWait } from "./suitability";
import { Toolbar } from "./toolbar";

const NARROWEST_WITH_DETAILS = 900;

export function showsDetails(): boolean {
  const chosen = preference("details");
  return chosen ? chosen === "shown" : innerWidth >= NARROWEST_WITH_DETAILS;
}

export function toggleDetails(): void {
  setPreference("details", showsDetails() ? "hidden" : "shown");
  notifyStateChange();
}

export class Workbench implements Component {
  readonly search: SearchBox = new SearchBox(
    () => this.focusView(),
    () => this.view?.matches?.(),
  );
  private readonly notices = new Notices();
  private readonly bars: Component[] = [
    new Toolbar(this.search, (warnings) => this.notices.setWarnings(warnings)),
    new FilterChips(),
    this.notices,
    ...STRIPS.map((create) => create()),
  ];
  private readonly stage = h("div", "panel");
  private readonly details = new DetailsPane();
  readonly element = h(
    "main",
    "panel",
    ...this.bars.map(({ element }) => element),
    split(this.stage, this.details.element, {
      name: "details pane",
      direction: "row",
      size: "clamp(300px, 25%, 520px)",
    }),
  );
  /** pprof's `p` names its pivot by a regular expression. */
  private readonly pivotLookup = new Feed<Matches>(this.stage, ({ keys }) => {
    const key = keys.at(0) ?? null;
    navigate({ p: null, pivot: key, sel: key }, { replace: true });
  });
  private entry?: ViewEntry;
  private view?: View;

  update(): void {
    const named = findView(currentView());
    if (!named) {
      if (currentView()) showToast(`There is no view named “${currentView()}”`);
      navigate({}, { view: firstView(profileMeta()).name, replace: true });
      return;
    }
    if (mendOptions()) return;
    const entry = viewOrWait(named);
    this.element.dataset.view = entry.name;
    if (parameter("p")) this.pivotLookup.load("search", { q: parameter("p"), regex: "t" });
    else this.pivotLookup.cancel();
    updateSearch();
    followSelection();
    const hasDetails = entry.hasDetails === true && showsDetails();
    this.details.element.hidden = !hasDetails;
    if (entry !== this.entry) this.open(entry);
    // The view asks first, since queries may be answered in turn.
    this.view?.update();
    for (const bar of this.bars) bar.update();
    if (hasDetails) this.details.update();
    cancelDetachedWork();
  }

  downloads(): MenuItem[] {
    return this.view?.downloads?.() ?? [];
  }

  private open(entry: ViewEntry): void {
    this.view?.destroy?.();
    hideTooltip();
    this.entry = entry;
    this.view = entry.create();
    fill(this.stage, this.view.element);
  }

  /** So that the view's keys work at once, unless something else has the focus. */
  focusView(): void {
    if (document.activeElement !== document.body) return;
    const quietly = { preventScroll: true, focusVisible: false };
    this.stage.querySelector<HTMLElement>("[tabindex='0']")?.focus(quietly);
  }
}
