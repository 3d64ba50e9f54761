// What can be done with a label, from its own view or from the details pane.
import type { LabelValue } from "../core/api";
import { option, optionChange, withFilter } from "../core/profile";
import { navigate } from "../core/state";
import { openMenu, type MenuItem } from "../widgets/menu";
import { copyText } from "../widgets/toast";

export type Grouping = "tagroot" | "tagleaf";

/** The row of folded values has no filter, and unfolds. */
export function focusOnLabel(value: LabelValue): void {
  navigate(value.filter ? withFilter("tf", value.filter) : { label_all: "t" });
}

export function ignoreLabel(value: LabelValue): void {
  navigate(withFilter("ti", value.filter));
}

export function groupedKeys(grouping: Grouping): string[] {
  return option(grouping).split(",").filter(Boolean);
}

/** Adds the key's values to the stacks and shows them, or takes them off again. */
export function toggleGrouping(grouping: Grouping, key: string): void {
  const keys = groupedKeys(grouping);
  const isAdding = !keys.includes(key);
  const wanted = (isAdding ? [...keys, key] : keys.filter((other) => other !== key)).join(",");
  const changes = { ...optionChange(grouping, wanted ? [wanted] : []), zoom: null };
  navigate(changes, { view: isAdding ? "flamegraph" : undefined });
}

export function labelFilterItems(value: LabelValue): MenuItem[] {
  if (!value.filter) return [];
  return [
    { label: "Focus: keep its samples", shortcut: "f", run: () => focusOnLabel(value) },
    { label: "Ignore: drop its samples", shortcut: "d", run: () => ignoreLabel(value) },
  ];
}

export function openLabelMenu(key: string, value: LabelValue, event: MouseEvent): void {
  if (!value.filter) return;
  const others = [
    { label: `Group by ${key}`, run: () => toggleGrouping("tagroot", key) },
    { label: "Copy value", run: () => void copyText(value.text) },
  ];
  openMenu(event, [labelFilterItems(value), others], `${key} = ${value.text}`);
}
