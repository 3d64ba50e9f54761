import { clamp, h, type Child } from "./dom";
import "./overlay.css";
import { hideTooltip } from "./tooltip";

/** What a popover opens at: below an element, or where the pointer is. */
export type Anchor = Element | MouseEvent;

const MARGIN = 8;
let dismiss: (() => void) | undefined;

/** A small floating panel. Escape or a click elsewhere closes it. */
export function openPopover(anchor: Anchor, className: string, ...children: Child[]): HTMLElement {
  closePopover();
  hideTooltip();
  // "manual", because an automatic one closes when the right button that opened it is released.
  const popover = h("div", { className: `popover ${className}`, popover: "manual" }, ...children);
  const opener = document.activeElement;
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  const closeIfOutside = (event: Event) => {
    const target = event.target as Node;
    const isOnAnchor = anchor instanceof Element && anchor.contains(target);
    if (!popover.contains(target) && !isOnAnchor) closePopover();
  };
  // Its button closes it, and must not then open it again.
  const closeOnClick = (event: Event) => {
    event.stopImmediatePropagation();
    closePopover();
  };
  const closeOnEscape = (event: KeyboardEvent) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    closePopover();
  };
  addEventListener("pointerdown", closeIfOutside, options);
  addEventListener("focusin", closeIfOutside, options);
  addEventListener("keydown", closeOnEscape, options);
  if (anchor instanceof Element) anchor.addEventListener("click", closeOnClick, options);
  dismiss = () => {
    listening.abort();
    const hadFocus = popover.contains(document.activeElement);
    popover.remove();
    if (hadFocus && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  };
  document.body.append(popover);
  popover.showPopover();
  place(popover, anchor);
  (
    popover.querySelector<HTMLElement>("[autofocus]") ??
    popover.querySelector<HTMLElement>("input, button, a")
  )?.focus();
  return popover;
}

export function closePopover(): void {
  dismiss?.();
  dismiss = undefined;
}

function place(popover: HTMLElement, anchor: Anchor): void {
  const { left, bottom } =
    anchor instanceof Element
      ? anchor.getBoundingClientRect()
      : { left: anchor.clientX, bottom: anchor.clientY };
  const x = clamp(left, MARGIN, innerWidth - popover.offsetWidth - MARGIN);
  const y = clamp(bottom + 4, MARGIN, innerHeight - popover.offsetHeight - MARGIN);
  popover.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
}
