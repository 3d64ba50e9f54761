import { d3 } from "./d3";
import { svg } from "./dom";
import "./sparkline.css";

const HEIGHT = 100;

/** A small area chart that stretches to its cell, in the colour `--band`. */
export function sparkline(values: number[]): SVGElement {
  const ceiling = d3.max(values) || 1;
  const heights = (values.length === 1 ? [values[0], values[0]] : values).map(
    (value) => (HEIGHT * value) / ceiling,
  );
  const outline = heights.map((height, x) => `${x} ${(HEIGHT - height).toFixed(1)}`).join("L");
  const width = Math.max(1, heights.length - 1);
  return stretched(
    width,
    svg("path", { class: "sparkline-area", d: `M0 ${HEIGHT}L${outline}V${HEIGHT}` }),
    svg("path", { class: "sparkline-edge", d: `M${outline}` }),
  );
}

/** The same as bars, each a percentage. The smallest that is not 0 can still be seen. */
export function sparkbars(percentages: number[]): SVGElement {
  const steps = percentages.map((percent) => `V${percent > 0 ? 85 - 0.85 * percent : HEIGHT}h1`);
  return stretched(
    percentages.length,
    svg("path", { d: `M0 ${HEIGHT}${steps.join("")}V${HEIGHT}` }),
  );
}

function stretched(width: number, ...paths: SVGElement[]): SVGElement {
  const frame = { viewBox: `0 0 ${width} ${HEIGHT}`, preserveAspectRatio: "none" };
  return svg("svg", { class: "sparkline", "aria-hidden": "true", ...frame }, ...paths);
}
