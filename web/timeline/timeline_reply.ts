// The engine's timeline. docs/time.md says what each field means.
import type { NodeName, Totals } from "../core/api";
import type { TimeRange } from "../core/time_range";

export interface FrameItem extends NodeName {
  kind: "frame";
  package: string;
  library: number;
}

export interface EventItem {
  kind: "trace" | "span" | "running" | "gc" | "blocked" | "idle" | "marker" | "message";
  name: string;
  short: string;
  found: boolean;
  id?: string;
  labels?: [string, string][];
}

export type Item = FrameItem | EventItem;

export interface Lane {
  key: string;
  name: string;
  kind: "markers" | "processor" | "thread" | "spans" | "samples";
  value: number;
  filter?: string;
  can_open: boolean;
  open: boolean;
  row: number;
  rows: number;
  cut_rows: number;
  busy: number[];
  boxes: Record<"row" | "start" | "length" | "item" | "several", number[]>;
}

export interface TraceSpan {
  id: string;
  name: string;
  value: number;
  start: number;
  end: number;
}

export interface TimelineReply extends Totals {
  content: TimeRange;
  window: TimeRange;
  row_count: number;
  lane_count: number;
  lanes: Lane[];
  items: Item[];
  span_count: number;
  spans: TraceSpan[];
}

export interface Box {
  lane: Lane;
  row: number;
  start: number;
  end: number;
  item: Item;
  several: boolean;
}

/** For each row of the reply, from left to right. */
export function boxesByRow({ lanes, items }: TimelineReply): Map<number, Box[]> {
  const rows = new Map<number, Box[]>();
  for (const lane of lanes) {
    const { row: rowOf, start: starts, length, item, several } = lane.boxes;
    starts.forEach((start, box) => {
      const row = rowOf[box];
      if (!rows.has(row)) rows.set(row, []);
      const end = start + length[box];
      rows
        .get(row)
        ?.push({ lane, row, start, end, item: items[item[box]], several: several[box] > 0 });
    });
  }
  return rows;
}
