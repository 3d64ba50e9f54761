import type { NodeOrigin } from "../core/api";
import { nameColour } from "./colour";
import { h } from "./dom";

/** A small square of the colour that a node has in flame graphs. */
export function packageSwatch(node: NodeOrigin & { name: string }): HTMLElement {
  const swatch = h("span", "package-swatch");
  for (const theme of ["light", "dark"]) {
    const colour = nameColour(node.package || node.name, node.library === 1, theme === "dark");
    swatch.style.setProperty(`--${theme}`, colour);
  }
  return swatch;
}
