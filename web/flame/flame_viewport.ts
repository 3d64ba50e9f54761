// The part of the zoomed box that is in view, and the gestures that move it.
import { d3 } from "../widgets/d3";
import { clamp } from "../widgets/dom";

/** [from, to], as fractions of the zoomed box. */
export type Extent = [number, number];

const WHOLE: Extent = [0, 1];

const NARROWEST = 1e-5;
const GLIDE_MS = 170;
/** A gesture is drawn at once, but reported only this often. */
const REPORT_MS = 160;
const WHEEL_SPEED = 0.012;
const WHEEL_NOTCH = 30;
const LEAST_DRAG = 4;

const lessMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** A zoom parameter is a path of keys, and then perhaps an extent: "KEY.KEY_0.25_0.5". */
export function parseZoom(zoom: string): { path: string; extent: Extent } {
  const [path, ...ends] = zoom.split("_");
  const [from, to] = ends.map(Number);
  return { path, extent: from >= 0 && from < to && to <= 1 ? [from, to] : WHOLE };
}

export function formatZoom(path: string, [from, to]: Extent): string {
  return to - from >= 1 ? path : [path, from.toFixed(7), to.toFixed(7)].join("_");
}

export class FlameViewport {
  private extent = WHOLE;
  /** How far the rows are from their places, while they glide there. */
  lift = 0;
  private frame = 0;
  private report?: number;
  private hasDragged = false;

  constructor(
    private readonly scroller: HTMLElement,
    private readonly redraw: () => void,
    private readonly onMoved: (extent: Extent) => void,
    private readonly narrowest = NARROWEST,
  ) {
    scroller.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    scroller.addEventListener("pointerdown", (event) => this.drag(event));
    const swallowClickOfDrag = (event: Event) => this.hasDragged && event.stopPropagation();
    scroller.addEventListener("click", swallowClickOfDrag, { capture: true });
  }

  /** From a fraction of the zoomed box to a fraction of the view. */
  toView(x: number): number {
    const [from, to] = this.extent;
    return (x - from) / (to - from);
  }

  fromView(x: number): number {
    const [from, to] = this.extent;
    return from + x * (to - from);
  }

  /** Unless a gesture or a glide is ahead of it. */
  follow(extent: Extent): void {
    if (this.report === undefined && this.frame === 0) this.extent = extent;
  }

  glide(start: Extent, end: Extent, lift: number): void {
    const began = performance.now();
    const between = d3.interpolateArray(start, end);
    const step = () => {
      const time = lessMotion.matches ? 1 : Math.min(1, (performance.now() - began) / GLIDE_MS);
      const eased = d3.easeCubicOut(time);
      this.extent = time < 1 ? between(eased) : end;
      this.lift = lift * (1 - eased);
      this.frame = time < 1 ? requestAnimationFrame(step) : 0;
      this.redraw();
    };
    cancelAnimationFrame(this.frame);
    step();
  }

  /** Magnifies by `factor` around a fraction of the view. */
  magnify(factor: number, around = 0.5): void {
    const [from, to] = this.extent;
    const size = clamp((to - from) / factor, this.narrowest, 1);
    this.moveTo(this.fromView(around) - around * size, size);
  }

  /** Pans to an extent that is wholly out of view. */
  reveal([left, right]: Extent): void {
    const [from, to] = this.extent;
    if (right <= from || left >= to) this.moveTo((left + right - (to - from)) / 2, to - from);
  }

  pan(pixels: number): void {
    const [from, to] = this.extent;
    this.moveTo(this.fromView(pixels / this.scroller.clientWidth), to - from);
  }

  private moveTo(wanted: number, size: number): void {
    const from = clamp(wanted, 0, 1 - size);
    if (this.frame !== 0 || (from === this.extent[0] && from + size === this.extent[1])) return;
    this.extent = [from, from + size];
    this.redraw();
    this.report ??= setTimeout(() => {
      this.report = undefined;
      this.onMoved(this.extent);
    }, REPORT_MS);
  }

  /** A pinch arrives as a wheel with Ctrl. */
  private onWheel(event: WheelEvent): void {
    if (event.ctrlKey || event.metaKey) {
      const x = event.clientX - this.scroller.getBoundingClientRect().left;
      const turn = clamp(event.deltaY, -WHEEL_NOTCH, WHEEL_NOTCH);
      this.magnify(Math.exp(-turn * WHEEL_SPEED), x / this.scroller.clientWidth);
    } else if (
      Math.abs(event.deltaX) > Math.abs(event.deltaY) &&
      this.toView(1) - this.toView(0) > 1
    ) {
      this.pan(event.deltaX);
    } else return;
    event.preventDefault();
  }

  private drag(start: PointerEvent): void {
    this.hasDragged = false;
    if (start.button !== 0 || start.target === this.scroller) return;
    let last = start;
    const move = (event: PointerEvent) => {
      const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
      this.hasDragged ||= Math.hypot(right, down) >= LEAST_DRAG;
      if (!this.hasDragged) return;
      last = event;
      this.scroller.scrollTop -= down;
      this.pan(-right);
    };
    const dragging = new AbortController();
    const { signal } = dragging;
    addEventListener("pointermove", move, { signal });
    addEventListener("pointerup", () => dragging.abort(), { signal });
    addEventListener("pointercancel", () => dragging.abort(), { signal });
  }
}
