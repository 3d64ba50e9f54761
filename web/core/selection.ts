// The selected node, which survives a change of view, and what can be done with any node.
import { copyText } from "../widgets/toast";
import { openMenu, type MenuItem } from "../widgets/menu";
import type { NodeName } from "./api";
import { withFilter } from "./profile";
import { query } from "./query";
import { navigate, parameter } from "./state";

export interface NodeAction {
  label: string;
  shortcut: string;
  run: (node: NodeName) => void;
}

/** More would not fit in a request line; so long a prefix is as good as the name. */
const LONGEST_EXPRESSION = 1000;

let lastSelected: NodeName | undefined;

export function selectedKey(): string {
  return parameter("sel");
}

export function selectNode(node: NodeName | undefined): void {
  lastSelected = node;
  navigate({ sel: node?.key ?? null }, { replace: true });
}

export async function selectedNode(): Promise<NodeName | undefined> {
  const key = selectedKey();
  if (!key) return undefined;
  if (lastSelected?.key === key) return lastSelected;
  const node = await query<NodeName & { found: boolean }>("details", { key, limit: 1 });
  return node.found ? node : undefined;
}

export function escapeExpression(text: string): string {
  return text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&").replaceAll("\n", "\\n");
}

/** The name that an expression matches exactly, if it is of that kind. */
export function literalOf(expression: string): string | undefined {
  const escaped = /^\^((?:[^\\.+*?()|[\]{}^$]|\\\W)*)\$$/.exec(expression)?.[1];
  return escaped?.replace(/\\(.)/g, "$1");
}

/** A regular expression for the node's frames. */
export function expressionFor(node: NodeName): string {
  const name = Array.from(node.function);
  if (name.length > LONGEST_EXPRESSION) {
    return `^${escapeExpression(name.slice(0, LONGEST_EXPRESSION).join(""))}`;
  }
  if (node.function) return `^${escapeExpression(node.function)}$`;
  // A file, or an unnamed address, which is shown as its [binary].
  return `${escapeExpression(/\[(.+)\]$/.exec(node.name)?.[1] ?? node.name)}$`;
}

function filterAction(label: string, shortcut: string, filter: string): NodeAction {
  return { label, shortcut, run: (node) => navigate(withFilter(filter, expressionFor(node))) };
}

export function showSource(node: NodeName, line?: number): void {
  navigate({ sel: node.key, line: line ?? null, match: null }, { view: "source" });
}

export function showPivot(node: NodeName): void {
  const changes = { sel: node.key, pivot: node.key, zoom: null, callers_zoom: null };
  navigate(changes, { view: "flamegraph" });
}

/** The keys are the Firefox Profiler's where it has the same action. */
export const FILTER_ACTIONS: NodeAction[] = [
  filterAction("Focus: keep its samples", "f", "f"),
  filterAction("Ignore: drop its samples", "d", "i"),
  filterAction("Hide: merge into its caller", "m", "h"),
  filterAction("Show from: make it the root", "F", "sf"),
  filterAction("Prune: drop its callees", "c", "prunefrom"),
];

export const INSPECT_ACTIONS: NodeAction[] = [
  { label: "Callers and callees", shortcut: "p", run: showPivot },
  { label: "Source", shortcut: "s", run: (node) => showSource(node) },
  { label: "Copy name", shortcut: "y", run: (node) => void copyText(node.name) },
];

/** The right-click menu, after the view's own `first` items. */
export function openNodeMenu(node: NodeName, event: MouseEvent, first: MenuItem[] = []): void {
  const items = (actions: NodeAction[]) =>
    actions.map((action) => ({ ...action, run: () => action.run(node) }));
  selectNode(node);
  openMenu(event, [first, items(FILTER_ACTIONS), items(INSPECT_ACTIONS)], node.short);
}
