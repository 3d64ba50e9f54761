// The keys that work everywhere, and the help that lists them.
import { profileMeta, toggleOption } from "../core/profile";
import { FILTER_ACTIONS, INSPECT_ACTIONS, runOnSelected, selectNode } from "../core/selection";
import { currentView, navigate } from "../core/state";
import type { ViewEntry } from "../core/view";
import { resetZoom, toggleInverted } from "../flame/flame_view";
import { isSavedPage, pageInfo } from "../page/page_backend";
import { findView, VIEWS } from "../registry";
import { openDialog } from "../widgets/dialog";
import { h } from "../widgets/dom";
import { showOpenDialog } from "../workspace/open_form";
import { showSaveDialog } from "../workspace/save_dialog";
import { canChange } from "../workspace/workspace";
import { toggleDetails, type Workbench } from "./workbench";

interface Shortcut {
  /** Separated by spaces. */
  keys: string;
  meaning: string;
  run: (workbench: Workbench) => void;
  available?: () => boolean;
}

function generalShortcuts(): Shortcut[] {
  const shortcuts: Shortcut[] = [
    {
      keys: "/ Ctrl+F",
      meaning: "Search; Enter steps through the matches",
      run: ({ search }) => search.focus(),
    },
    { keys: "i", meaning: "Invert the flame graph or the call tree", run: toggleInverted },
    { keys: "0", meaning: "Reset the flame graph's zoom", run: resetZoom },
    { keys: "r", meaning: "Collapse recursion", run: () => toggleOption("collapse") },
    { keys: "o", meaning: "Own code", run: () => toggleOption("own") },
    { keys: "]", meaning: "Details pane", run: toggleDetails },
    { keys: "Escape", meaning: "Clear the selection", run: () => selectNode(undefined) },
    { keys: "Ctrl+O", meaning: "Open a profile", run: showOpenDialog, available: canChange },
    {
      keys: "Ctrl+S",
      meaning: "Save as one file",
      run: showSaveDialog,
      available: () => !isSavedPage(),
    },
    { keys: "?", meaning: "This list", run: showHelp },
  ];
  return shortcuts.filter(({ available }) => available?.() ?? true);
}

function viewShortcuts(isAvailable: (entry: ViewEntry) => boolean): Shortcut[] {
  return VIEWS.filter(isAvailable).flatMap(({ name, title, shortcut }) =>
    shortcut ? [{ keys: shortcut, meaning: title, run: () => navigate({}, { view: name }) }] : [],
  );
}

function nodeShortcuts(): Shortcut[] {
  return [...FILTER_ACTIONS, ...INSPECT_ACTIONS].map((action) => ({
    keys: action.shortcut,
    meaning: action.label,
    run: () => runOnSelected(action),
  }));
}

/** When the element that has the keyboard goes, or a view's first one comes, the view gets it. */
function keepKeyboardFocus(workbench: Workbench): void {
  let frame = 0;
  const check = () => {
    frame = 0;
    if (getSelection()?.isCollapsed !== false) workbench.focusView();
  };
  // A frame later, since a browser takes the focus from a hidden element only then.
  new MutationObserver(() => (frame ||= requestAnimationFrame(check))).observe(workbench.element, {
    childList: true,
    subtree: true,
  });
}

export function listenForShortcuts(workbench: Workbench): void {
  keepKeyboardFocus(workbench);
  addEventListener("keydown", (event) => {
    const isCommand = event.ctrlKey || event.metaKey;
    const target = event.target as Element;
    const isTyping = target.matches("input:not([type=checkbox]), select, textarea");
    if (event.altKey || (isTyping && !isCommand) || target.closest("dialog, [popover]")) return;
    if (!workbench.element.isConnected) return;
    const key = isCommand ? `Ctrl+${event.key.toUpperCase()}` : event.key;
    const shortcut = [
      ...generalShortcuts(),
      ...viewShortcuts((entry) => entry.available(profileMeta())),
      ...nodeShortcuts(),
    ].find(({ keys }) => keys.split(" ").includes(key));
    if (!shortcut) return;
    event.preventDefault();
    shortcut.run(workbench);
  });
}

export function showHelp(): void {
  const pairs = (shortcuts: Shortcut[]) => shortcuts.map(({ keys, meaning }) => [keys, meaning]);
  const view = findView(currentView());
  const licences = isSavedPage() && pageInfo().licences;
  openDialog(
    "Shortcuts",
    h(
      "div",
      "help",
      helpSection("Anywhere", pairs(generalShortcuts())),
      helpSection("The selected function", pairs(nodeShortcuts())),
      helpSection("Views", pairs(viewShortcuts(() => true))),
      view?.help && helpSection(view.title, view.help),
    ),
    licences && h("details", "licences", h("summary", "muted", "Licences"), h("pre", "", licences)),
  );
}

function helpSection(title: string, rows: string[][]): HTMLElement {
  const row = ([keys, meaning]: string[]) =>
    h(
      "p",
      "field-row",
      h("span", "spacer", meaning),
      ...keys.split(" ").map((key) => h("kbd", "", key)),
    );
  return h("section", "", h("h3", "", title), ...rows.map(row));
}
