import { clamp, h } from "./dom";
import "./time_brush.css";

/** Positions are in pixels from the host's left edge. */
export interface BrushActions {
  onDrag: (left: number, right: number) => void;
  /** A press and release with no drag. */
  onClick?: (event: MouseEvent) => void;
  /** With no event once the pointer has left, or has begun to drag. */
  onHover?: (event?: MouseEvent) => void;
}

const LEAST_DRAG = 4;

/** Lets the pointer sweep out a stretch of `host`, over which it shows a band meanwhile. */
export function addTimeBrush(host: HTMLElement, actions: BrushActions): void {
  const band = h("div", { className: "time-brush", hidden: true });
  const xOf = (event: MouseEvent) =>
    clamp(event.clientX - host.getBoundingClientRect().left, 0, host.clientWidth);
  let anchor: number | undefined;
  const swept = (from: number, event: MouseEvent): [number, number] => [
    Math.min(from, xOf(event)),
    Math.max(from, xOf(event)),
  ];
  const finish = () => {
    anchor = undefined;
    band.hidden = true;
  };

  host.classList.add("time-brush-host");
  host.append(band);
  host.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    anchor = xOf(event);
    host.setPointerCapture(event.pointerId);
  });
  host.addEventListener("pointermove", (event) => {
    if (anchor === undefined) {
      actions.onHover?.(event);
      return;
    }
    const [left, right] = swept(anchor, event);
    band.hidden = right - left < LEAST_DRAG;
    band.style.left = `${left}px`;
    band.style.width = `${right - left}px`;
    actions.onHover?.(band.hidden ? event : undefined);
  });
  host.addEventListener("pointerup", (event) => {
    if (anchor === undefined) return;
    const [left, right] = swept(anchor, event);
    finish();
    if (right - left < LEAST_DRAG) actions.onClick?.(event);
    else actions.onDrag(left, right);
  });
  host.addEventListener("pointercancel", finish);
  host.addEventListener("pointerleave", () => actions.onHover?.());
}
