import { iconButton } from "./controls";
import { h, type Child } from "./dom";
import "./overlay.css";
import { closePopover } from "./popover";

/** A modal panel with a title. It replaces any other. */
export function openDialog(title: string, ...children: Child[]): HTMLDialogElement {
  closePopover();
  document.querySelector("dialog")?.remove();
  const close = iconButton("close", "Close", () => dialog.close());
  const content = h("div", "stack", h("header", "", h("h2", "", title), close), ...children);
  const dialog = h("dialog", { className: "dialog", ariaLabel: title, tabIndex: -1 }, content);
  dialog.onclose = () => dialog.remove();
  dialog.onpointerdown = (event) => {
    if (event.target === dialog) dialog.close();
  };
  document.body.append(dialog);
  dialog.showModal();
  dialog.focus();
  return dialog;
}
