import { preference, setPreference } from "../core/preferences";
import { clamp, h, handleKey } from "./dom";
import "./split.css";

export interface SplitLayout {
  /** Names the remembered size. */
  name: string;
  direction: "row" | "column";
  /** The second pane's, as CSS, until the handle is dragged. */
  size: string;
}

const KEY_STEP = 24;
const SMALLEST_PANE = 80;

/** Two panes with a handle between them. Hiding the second hides the handle too. */
export function split(first: HTMLElement, second: HTMLElement, layout: SplitLayout): HTMLElement {
  const isRow = layout.direction === "row";
  const handle = h("div", {
    className: "split-handle",
    role: "separator",
    tabIndex: 0,
    ariaLabel: `Resize the ${layout.name}`,
    ariaOrientation: isRow ? "vertical" : "horizontal",
  });
  const element = h("div", `panel split split-${layout.direction}`, first, handle, second);
  const lengthOf = (pane: HTMLElement) => (isRow ? pane.offsetWidth : pane.offsetHeight);
  const resize = (length: number) => {
    const whole = lengthOf(element);
    const percent = (100 * clamp(length, SMALLEST_PANE, whole - SMALLEST_PANE)) / whole;
    second.style.flexBasis = `${percent.toFixed(2)}%`;
    handle.ariaValueNow = percent.toFixed(0);
    setPreference(layout.name, second.style.flexBasis);
  };
  const step = (by: number) => () => resize(lengthOf(second) + by * KEY_STEP);

  second.style.flex = `0 0 ${preference(layout.name) || layout.size}`;
  handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
  handle.onpointermove = (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    const { right, bottom } = element.getBoundingClientRect();
    resize(isRow ? right - event.clientX : bottom - event.clientY);
  };
  handle.onkeydown = (event) =>
    handleKey(event, {
      ArrowLeft: step(1),
      ArrowUp: step(1),
      ArrowRight: step(-1),
      ArrowDown: step(-1),
    });
  return element;
}
