// The highlighted band, and what can be done with any band.
import { withFilter } from "../core/profile";
import { navigate, parameter } from "../core/state";
import type { MenuItem } from "../widgets/menu";
import { copyText } from "../widgets/toast";
import { gaugeChange } from "./censuses";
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

export function showBandStacks({ filter_key: key, filter }: BandName): void {
  if (filter) navigate({ ...gaugeChange(), ...withFilter(key, filter) }, { view: "flamegraph" });
}

export function bandMenuItems(band: BandName): MenuItem[] {
  if (!band.filter) return [];
  const narrow = (key: string) => () => navigate({ ...withFilter(key, band.filter), band: null });
  return [
    { label: "Keep only this band", shortcut: "f", run: narrow(band.filter_key) },
    { label: "Drop this band", shortcut: "d", run: narrow(OPPOSITE_FILTERS[band.filter_key]) },
    { label: "Its stacks in the flame graph", run: () => showBandStacks(band) },
    { label: "Copy name", shortcut: "y", run: () => void copyText(band.name) },
  ];
}
