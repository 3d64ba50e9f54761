import { h, handleKey } from "./dom";
import { closePopover, openPopover, type Anchor } from "./popover";

export interface MenuItem {
  label: string;
  shortcut?: string;
  run: () => void;
}

/** For `handleKey`, so that the items' keys work without their menu too. */
export function shortcutsOf(items: MenuItem[]): Record<string, () => void> {
  return Object.fromEntries(
    items.flatMap(({ shortcut, run }) => (shortcut ? [[shortcut, run]] : [])),
  );
}

/** A menu with a line between its groups. */
export function openMenu(anchor: Anchor, groups: MenuItem[][], title = ""): void {
  if (anchor instanceof MouseEvent) anchor.preventDefault(); // the browser's own menu
  const buttons: HTMLElement[] = [];
  const shortcuts: Record<string, () => void> = {};
  const entry = ({ label, shortcut, run }: MenuItem) => {
    const onclick = () => {
      closePopover();
      run();
    };
    const hint = shortcut && h("kbd", { ariaHidden: "true" }, shortcut);
    const element = h("button", { role: "menuitem", onclick }, h("span", "ellipsis", label), hint);
    if (shortcut?.length === 1) shortcuts[shortcut] = onclick;
    buttons.push(element);
    return element;
  };
  const sections = groups
    .filter((group) => group.length > 0)
    .map((group) => h("div", { className: "menu-group", role: "group" }, ...group.map(entry)));
  const menu = openPopover(anchor, "menu", title && h("h3", "ellipsis", title), ...sections);
  const step = (by: number) => () => {
    const at = buttons.findIndex((element) => element === document.activeElement);
    buttons.at((at + by) % buttons.length)?.focus();
  };
  menu.role = "menu";
  menu.oncontextmenu = (event) => event.preventDefault();
  menu.onkeydown = (event) =>
    handleKey(event, { ...shortcuts, ArrowDown: step(1), ArrowUp: step(-1) });
}
