// The highlighted band, and what can be done with any band.
import { formatPlural } from "../core/format";
import { withFilter } from "../core/profile";
import { nextMatch } from "../core/search";
import { navigate, parameter, type Changes } from "../core/state";
import type { ViewMatches } from "../core/view";
import { handleKey } from "../widgets/dom";
import { shortcutsOf, type MenuItem } from "../widgets/menu";
import { copyText } from "../widgets/toast";
import { censusChange, gaugeChange } from "./censuses";
import type { BandName } from "./heap_reply";

const OPPOSITE_FILTERS: Record<string, string> = { f: "i", tf: "ti" };

export function selectedBand(): string {
  return parameter("band");
}

export function selectBand(name: string): void {
  navigate({ band: name || null }, { replace: true });
}

export function toggleBand(name: string): void {
  selectBand(name === selectedBand() ? "" : name);
}

/** The search finds `count` bands, of which these are the first. */
export function bandMatches(names: string[], count: number): ViewMatches {
  return {
    summary: count > 0 ? formatPlural(count, "band") : "No matches",
    step: (by) => selectBand(nextMatch(names, selectedBand(), by) ?? selectedBand()),
  };
}

/** Where the census in use has none of the band, this also picks the one with its peak. */
function onlyBand(band: BandName): Changes {
  const isAbsent = band.value === 0 && !band.base_value;
  const census = isAbsent ? censusChange(band.peak_time) : gaugeChange();
  return { ...census, ...withFilter(band.filter_key, band.filter) };
}

export function showBandStacks(band: BandName): void {
  if (band.filter) navigate(onlyBand(band), { view: "flamegraph" });
}

/** The keys of the menu act on the highlighted band, which is always among the charted ones. */
export function onBandKey(event: KeyboardEvent, charted: BandName[]): void {
  const band = charted.find(({ name }) => name === selectedBand());
  if (band) handleKey(event, shortcutsOf(bandMenuItems(band)));
}

export function bandMenuItems(band: BandName): MenuItem[] {
  if (!band.filter) return [];
  const keep = () => navigate({ ...onlyBand(band), band: null });
  const drop = () =>
    navigate({ ...withFilter(OPPOSITE_FILTERS[band.filter_key], band.filter), band: null });
  return [
    { label: "Keep only this band", shortcut: "f", run: keep },
    { label: "Drop this band", shortcut: "d", run: drop },
    { label: "Its stacks in the flame graph", run: () => showBandStacks(band) },
    { label: "Copy name", shortcut: "y", run: () => void copyText(band.name) },
  ];
}
