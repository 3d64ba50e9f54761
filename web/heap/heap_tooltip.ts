import { formatDuration, formatValue, formatWithShare } from "../core/format";
import { showTooltip, type Facts } from "../widgets/tooltip";
import type { HeapLayout } from "./heap_layout";
import { readingAt, type Band } from "./heap_reply";

const NEAR_A_MARKER = 5;
const MOST_MARKERS = 5;

export function showHeapTooltip(
  at: MouseEvent,
  layout: HeapLayout,
  x: number,
  { point, band }: { point?: number; band?: Band },
): void {
  const { reply } = layout;
  const time = point === undefined ? layout.x.invert(x) : reply.censuses.time[point];
  const around = [...readingFacts(layout, time), ...markerFacts(layout, x)];
  if (point === undefined) {
    showTooltip(at, formatDuration(time), around, "Drag to zoom");
  } else if (reply.censuses.failed[point]) {
    showTooltip(at, `No census at ${formatDuration(time)}`, [], "The source could not be read.");
  } else {
    const total = reply.censuses.total[point];
    const facts: Facts = [
      ["Census", formatDuration(time)],
      band !== undefined && ["This band", formatWithShare(band.values[point], { ...reply, total })],
      ["Total", formatValue(total, reply)],
      ...around,
    ];
    const hint = "Click to pick, Shift-click to compare, drag to zoom";
    showTooltip(at, band?.name ?? "All bands", facts, hint);
  }
}

function readingFacts({ readings, reply }: HeapLayout, time: number): Facts {
  return readings.map((reading) => [
    reading.name.replace(/^./, (first) => first.toUpperCase()),
    formatValue(readingAt(reading, time), reply),
  ]);
}

function markerFacts(layout: HeapLayout, x: number): Facts {
  return layout.markers
    .filter(({ time }) => Math.abs(layout.x(time) - x) < NEAR_A_MARKER)
    .slice(0, MOST_MARKERS)
    .map(({ name, time }) => ["Marker", `${name} at ${formatDuration(time)}`]);
}
