// The selected node, which survives a change of view, and what can be done with any node.
import { copyText, reportFailure, showToast } from "../widgets/toast";
import { openMenu, type MenuItem } from "../widgets/menu";
import type { NodeName } from "./api";
import { nodeFilter, nodeNaming } from "./exact_filter";
import { option, profileMeta, withFilter } from "./profile";
import { query } from "./query";
import { navigate, parameter, type Changes } from "./state";

export interface NodeAction {
  label: string;
  shortcut: string;
  run: (node: NodeName) => void;
  available?: () => boolean;
}

/** Spares a query when a key acts on what was just clicked. */
let lastSelected: { node: NodeName; naming: string } | undefined;
/** The key that the person chose, and the one that stands for it at this granularity. */
let followed = { chosen: "", key: "", naming: "" };

export function selectedKey(): string {
  return parameter("sel");
}

/** The listings then show it, in place of any functions that were typed there. */
function selectionChange(key: string): Changes {
  return { sel: key, match: null, ...(key !== selectedKey() && { line: null }) };
}

export function selectKey(key: string | undefined, more: Changes = {}): void {
  navigate({ ...(key ? selectionChange(key) : { sel: null }), ...more }, { replace: true });
}

export function selectNode(node: NodeName | undefined, more: Changes = {}): void {
  lastSelected = node && { node, naming: currentNaming() };
  selectKey(node?.key, more);
}

function currentNaming(): string {
  return `${nodeNaming()} ${option("trim_path")}`;
}

async function findNode(key: string): Promise<NodeName | undefined> {
  const node = await query<NodeName & { found: boolean }>("node", { key });
  return node.found ? node : undefined;
}

/** When the granularity changes, a selected line becomes its function, and the other way round. */
export function followSelection(): void {
  const [key, naming] = [selectedKey(), currentNaming()];
  if (naming === followed.naming) return;
  const chosen = key === followed.key ? followed.chosen : key;
  const following = (followed = { chosen, key, naming });
  if (!key) return;
  const adopt = (node?: NodeName) => {
    if (!node || followed !== following || selectedKey() !== key) return;
    following.key = node.key;
    navigate({ sel: node.key }, { replace: true });
  };
  // The view's own query reports any failure.
  findNode(chosen).then(adopt, () => undefined);
}

export function runOnSelected({ run }: NodeAction): void {
  reportFailure(async () => {
    const key = selectedKey();
    const known = lastSelected?.node.key === key && lastSelected.naming === currentNaming();
    const node = known ? lastSelected?.node : key && (await findNode(key));
    if (node) run(node);
    else
      showToast(
        key ? "The selected function is in none of these samples" : "Select a function first",
      );
  });
}

export function escapeExpression(text: string): string {
  return text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&").replaceAll("\n", "\\n");
}

function filterAction(label: string, shortcut: string, filter: string): NodeAction {
  return { label, shortcut, run: (node) => navigate(withFilter(filter, nodeFilter(node))) };
}

function hasLines(): boolean {
  return profileMeta().has_lines;
}

export function showSource(node: NodeName, line?: number): void {
  if (hasLines())
    navigate({ ...selectionChange(node.key), line: line ?? null }, { view: "source" });
  else showToast("This profile has no line numbers");
}

export function showPivot(node: NodeName): void {
  const changes = { ...selectionChange(node.key), pivot: node.key, zoom: null, callers_zoom: null };
  navigate(changes, { view: "flamegraph" });
}

export const FOCUS = filterAction("Focus: keep its samples", "f", "f");

/** The keys are the Firefox Profiler's where it has the same action. */
export const FILTER_ACTIONS: NodeAction[] = [
  FOCUS,
  filterAction("Ignore: drop its samples", "d", "i"),
  filterAction("Hide: merge into its caller", "m", "h"),
  filterAction("Show from: make it the root", "F", "sf"),
  filterAction("Prune: drop its callees", "c", "prunefrom"),
];

export const INSPECT_ACTIONS: NodeAction[] = [
  { label: "Callers and callees", shortcut: "p", run: showPivot },
  { label: "Source", shortcut: "s", run: (node) => showSource(node), available: hasLines },
  { label: "Copy name", shortcut: "y", run: (node) => void copyText(node.name) },
];

/** The right-click menu, after the view's own `first` items. */
export function openNodeMenu(node: NodeName, event: MouseEvent, first: MenuItem[] = []): void {
  const items = (actions: NodeAction[]) =>
    actions
      .filter(({ available }) => available?.() ?? true)
      .map((action) => ({ ...action, run: () => action.run(node) }));
  selectNode(node);
  openMenu(event, [first, items(FILTER_ACTIONS), items(INSPECT_ACTIONS)], node.short);
}
