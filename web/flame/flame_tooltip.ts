import { formatChange, formatComparison, formatWithShare } from "../core/format";
import { hideTooltip, showTooltip } from "../widgets/tooltip";
import type { Box, FlameBoxes } from "./flame_boxes";

export function describeBox(at: MouseEvent, boxes: FlameBoxes, box: Box, rootLabel: string): void {
  const { reply } = boxes;
  const { node, value, self, inlined, before, after, noise } = reply.boxes;
  const home = node[box] < 0 ? "" : reply.nodes.package[node[box]];
  showTooltip(
    at,
    boxes.node(box)?.name ?? rootLabel,
    [
      before && after
        ? ["Cumulative", formatComparison(before[box], after[box], reply)]
        : ["Cumulative", formatWithShare(value[box], reply)],
      self[box] !== 0 &&
        (before
          ? ["Flat change", formatChange(self[box], reply)]
          : ["Flat", formatWithShare(self[box], reply)]),
      noise?.[box] === 1 && ["Change", "within noise"],
      home !== "" && ["Package", home + (reply.nodes.library[node[box]] ? " (library)" : "")],
      inlined[box] === 1 && ["Inlined", "into its caller"],
    ],
    "Double-click to zoom, right-click for more",
  );
}

/** Where there is no box, there may be many narrow ones. */
export function describeGap(at: MouseEvent, boxes: FlameBoxes, depth: number, x: number): void {
  const parent = boxes.at(depth - 1, x);
  const [start, end] = (parent === undefined ? undefined : boxes.narrowChildren(parent)) ?? [0, 0];
  if (x < start || x >= end) hideTooltip();
  else showTooltip(at, "Boxes narrower than a pixel", [], "Pinch or Ctrl+wheel to magnify them");
}
