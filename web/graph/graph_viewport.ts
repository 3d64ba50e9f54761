// The pan and zoom of the call graph. They lie in the URL, so Back returns to them.
import { selectedKey } from "../core/selection";
import { navigate, parameter } from "../core/state";
import { d3 } from "../widgets/d3";
import { handleKey } from "../widgets/dom";
import type { GraphPicture } from "./graph_picture";

export const ZOOM_STEP = 1.3;
const LARGEST_FIT = 1.2;
const PADDING = 12;
const PAN_STEP = 80;

export class GraphViewport {
  private readonly target;
  private readonly zoom = d3.zoom<HTMLElement, unknown>().scaleExtent([0.02, 6]).clickDistance(4);
  private picture?: GraphPicture;
  /** The parameter and the selection that the picture was last placed for. */
  private placed = "";
  private isPlacing = false;
  private hasMoved = false;

  constructor(
    private readonly stage: HTMLElement,
    sheet: HTMLElement,
  ) {
    this.target = d3.select<HTMLElement, unknown>(stage);
    this.zoom.on("zoom", () => {
      const { x, y, k } = d3.zoomTransform(stage);
      sheet.style.transform = `translate(${x}px, ${y}px) scale(${k})`;
      this.hasMoved ||= !this.isPlacing;
    });
    this.zoom.on("end", () => this.remember());
    this.target.call(this.zoom).on("dblclick.zoom", null);
    stage.onkeydown = (event) => this.onKey(event);
    new ResizeObserver(() => this.place()).observe(stage);
  }

  show(picture: GraphPicture): void {
    this.picture = picture;
    this.place();
  }

  update(): void {
    if (this.placed !== wantedPlace()) this.place();
  }

  fitScale({ width, height }: GraphPicture): number {
    const { clientWidth, clientHeight } = this.stage;
    const scales = [(clientWidth - 2 * PADDING) / width, (clientHeight - 2 * PADDING) / height];
    return Math.min(LARGEST_FIT, ...scales);
  }

  fit(): void {
    navigate({ pan: null }, { replace: true });
  }

  zoomBy(factor: number): void {
    this.zoom.scaleBy(this.target, factor);
  }

  /** `pan` is "WIDTH_X_Y_SCALE_SELECTION". It says nothing about a picture of another width. */
  private place(): void {
    const { picture, stage } = this;
    if (!picture || this.hasMoved || !stage.isConnected) return;
    this.placed = wantedPlace();
    const parts = parameter("pan").split("_");
    const [width, x, y, scale] = parts.map(Number);
    if (width !== Math.round(picture.width) || !Number.isFinite(x + y) || !(scale > 0)) {
      this.centre(picture.width / 2, picture.height / 2, this.fitScale(picture));
      return;
    }
    this.centre(x, y, scale);
    if (parts[4] !== selectedKey()) this.reveal(picture.shapeOf(selectedKey()));
  }

  private centre(x: number, y: number, scale: number): void {
    const middle = d3.zoomIdentity.translate(
      this.stage.clientWidth / 2,
      this.stage.clientHeight / 2,
    );
    this.isPlacing = true;
    this.zoom.transform(this.target, middle.scale(scale).translate(-x, -y));
    this.isPlacing = false;
  }

  private reveal(shape: Element | undefined): void {
    if (!shape) return;
    const [box, room] = [shape.getBoundingClientRect(), this.stage.getBoundingClientRect()];
    const isInside =
      box.left >= room.left &&
      box.right <= room.right &&
      box.top >= room.top &&
      box.bottom <= room.bottom;
    if (isInside) return;
    const middle = d3
      .zoomTransform(this.stage)
      .invert([box.x + box.width / 2 - room.x, box.y + box.height / 2 - room.y]);
    this.zoom.translateTo(this.target, ...middle);
  }

  private remember(): void {
    if (!this.hasMoved || !this.picture) return;
    this.hasMoved = false;
    if (!this.stage.isConnected) return;
    const transform = d3.zoomTransform(this.stage);
    const middle = transform.invert([this.stage.clientWidth / 2, this.stage.clientHeight / 2]);
    const place = [...middle.map((at) => at.toFixed(1)), transform.k.toPrecision(5)];
    const pan = [Math.round(this.picture.width), ...place, selectedKey()].join("_");
    navigate({ pan }, { replace: true });
  }

  private onKey(event: KeyboardEvent): void {
    const step = PAN_STEP / d3.zoomTransform(this.stage).k;
    const pan = (x: number, y: number) => () =>
      this.zoom.translateBy(this.target, x * step, y * step);
    handleKey(event, {
      ArrowLeft: pan(1, 0),
      ArrowRight: pan(-1, 0),
      ArrowUp: pan(0, 1),
      ArrowDown: pan(0, -1),
      "+": () => this.zoomBy(ZOOM_STEP),
      "=": () => this.zoomBy(ZOOM_STEP),
      "-": () => this.zoomBy(1 / ZOOM_STEP),
      "0": () => this.fit(),
    });
  }
}

function wantedPlace(): string {
  return `${parameter("pan")} ${selectedKey()}`;
}
